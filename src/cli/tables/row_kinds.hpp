#pragma once

#include <span>
#include <string_view>

#include "head.hpp"

// What a row that is not data looks like.
namespace relent::cli::tables {

/// Words, and no number where the data have one. Damaged numbers such as 1.5x are not words here.
bool is_label_row(const Head& head, const Row& row);

/// Units such as kN or [m/s], or a rule of dashes.
bool is_units_row(const Head& head, const Row& row);

/// A name and at most one value, as in "Samples,100".
bool is_detail_row(const Row& row);

/// Its numbers are plain digits, in columns where no later row has such.
bool has_numbers_unlike_data(const Head& head, std::size_t index);

/// 0, 1, 2 and so on, perhaps after an empty cell: pandas' header for columns without names.
bool is_counting_row(const Row& row);

/// The rows from `first` on start with names of their own, as R writes them.
bool has_row_names(const Head& head, std::size_t first);

/// It starts with a word such as Total.
bool is_summary_row(std::span<const std::string_view> cells);

}  // namespace relent::cli::tables
