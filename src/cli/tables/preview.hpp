#pragma once

#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cells.hpp"
#include "relent/types.hpp"

namespace relent::cli::tables {

struct Row {
  Index line = 0;
  std::string text{};
  /// The comment line just above the row, without its #.
  std::string comment{};
  bool follows_gap = false;
  std::vector<std::string> texts{};
  std::vector<Cell> cells{};

  [[nodiscard]] std::size_t size() const { return cells.size(); }
  /// The number of cells, not counting empty ones at the end.
  [[nodiscard]] std::size_t filled() const;
  [[nodiscard]] Index count(Cell::Kind kind) const;
};

/// A file's first rows, split by one candidate separator, from which its dialect is guessed.
struct Preview {
  /// `source` is the name of the file in messages.
  Preview(std::string_view text, char separated_by, const std::string& source);

  /// The later half of the rows, which title lines seldom reach.
  [[nodiscard]] std::span<const Row> body() const {
    return std::span(rows).subspan(rows.size() / 2);
  }
  /// Counts the row's cells of that kind, in the numeric columns only.
  [[nodiscard]] Index count(const Row& row, Cell::Kind kind) const;
  /// Whether the row has the typical width, and numbers but no words in the numeric columns.
  [[nodiscard]] bool is_data(const Row& row) const;

  char separator;
  std::vector<Row> rows;
  /// The parse error that ended the rows early, if any. A wrong separator may be its only cause.
  std::exception_ptr failure;
  /// The commonest size of a row with numbers, and how many of those cells are ever filled.
  std::size_t size = 0;
  std::size_t filled = 0;
  /// For each of the `filled` columns, whether it mostly holds numbers.
  std::vector<bool> is_numeric;
};

}  // namespace relent::cli::tables
