#pragma once

#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cells.hpp"
#include "relent/types.hpp"

namespace relent::cli::tables {

/// One of a file's first rows, split into cells.
struct Row {
  Index line = 0;                    ///< The line on which the row starts, counted from 1.
  std::string text{};                ///< The trimmed line, before it is split.
  std::string comment{};             ///< The comment line just above the row, without its #.
  bool follows_gap = false;          ///< Whether an empty line comes just before the row.
  std::vector<std::string> texts{};  ///< Each cell's text, trimmed and unquoted.
  std::vector<Cell> cells{};         ///< Each cell, parsed as a number, a word or a missing value.

  [[nodiscard]] std::size_t size() const { return cells.size(); }
  /// The number of cells, not counting empty ones at the end.
  [[nodiscard]] std::size_t filled() const;
  [[nodiscard]] Index count(Cell::Kind kind) const;
};

/// A file's first rows, split by one candidate separator, from which its dialect is guessed.
struct Preview {
  /// Splits the first rows of `text` at `separated_by`. `source` is the file's name in messages.
  Preview(std::string_view text, char separated_by, const std::string& source,
          const MissingValues& missing);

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
  std::size_t size = 0;    ///< The commonest number of cells in a row that holds numbers.
  std::size_t filled = 0;  ///< The table's width without trailing columns that are always empty.
  std::vector<bool> is_numeric;  ///< For each column, whether it mostly holds numbers.
};

}  // namespace relent::cli::tables
