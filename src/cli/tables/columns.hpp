#pragma once

#include "reader.hpp"

// Choosing a file's columns, and pairing those of two files.
namespace relent::cli::tables {

/// The positions in `file` of the chosen names or numbers. Throws if one is unknown or ambiguous.
Positions find_columns(const Reader& file, const ColumnChoice& choice);

/// Whether the choice names a column, though the file has no column names.
bool lacks_names_for(const Reader& file, const ColumnChoice& choice);

/// The columns of the headerless file `nameless` that correspond to columns `chosen` of `named`.
Positions find_columns_by_position(const Reader& nameless, const Reader& named,
                                   const Positions& chosen);

/// Puts the columns of `second` in the order of those of `first`.
void match_columns(const SampleTable& first, SampleTable& second);

}  // namespace relent::cli::tables
