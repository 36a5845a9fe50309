#pragma once

#include <span>
#include <string_view>

#include "preview.hpp"

// Heuristics that recognise the rows of a table that are not data.
namespace relent::cli::tables {

/// Whether the numeric columns hold words and no numbers. A mistyped number, like 1.5x, is no word.
bool is_label_row(const Preview& preview, const Row& row);

/// Whether the row holds units such as kN or [m/s], or a rule of dashes.
bool is_units_row(const Preview& preview, const Row& row);

/// Whether the row is a key and at most one value, as in "Samples,100".
bool is_metadata_row(const Row& row);

/// Whether row `index` has only unsigned integers for numbers, in columns where no later row does.
bool has_numbers_unlike_data(const Preview& preview, std::size_t index);

/// Whether the row is 0, 1, 2, ..., perhaps after an empty cell, which is pandas' default header.
bool is_range_header(const Row& row);

/// Whether the rows from `first` on start with row names, as R's write.table gives them.
bool has_row_names(const Preview& preview, std::size_t first);

/// Whether the first filled cell is a word such as Total or Mean.
bool is_summary_row(std::span<const std::string_view> cells);

}  // namespace relent::cli::tables
