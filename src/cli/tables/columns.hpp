#pragma once

#include "reader.hpp"

// Choosing a file's columns, and pairing those of two files.
namespace relent::cli::tables {

/// The columns of a file that the options ask for. Throws if a chosen one is unknown or ambiguous.
Selection select_columns(const Reader& file, const ReadOptions& options);

/// Throws unless the weights, and each column to exclude, are in one of the files at least.
void require_known_columns(std::span<Reader* const> files, const ReadOptions& options);

/// Whether the choice names a column, though the file has no column names.
bool lacks_names_for(const Reader& file, const ColumnChoice& choice);

/// The columns of the headerless file `nameless` that correspond to columns `chosen` of `named`.
/// `weights` are the columns of the two that are not data.
Positions find_columns_by_position(const Reader& nameless, const Reader& named,
                                   const Positions& chosen,
                                   const std::array<std::optional<std::size_t>, 2>& weights);

/// Puts the columns of `second` in the order of those of `first`.
void match_columns(const SampleTable& first, SampleTable& second);

}  // namespace relent::cli::tables
