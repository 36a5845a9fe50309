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
  /// The comment just above, without its #.
  std::string comment{};
  bool follows_gap = false;
  std::vector<std::string> texts{};
  std::vector<Cell> cells{};

  [[nodiscard]] std::size_t size() const { return cells.size(); }
  /// The size without empty cells at the end.
  [[nodiscard]] std::size_t filled() const;
  [[nodiscard]] Index count(Cell::Kind kind) const;
};

/// A table's first rows as one separator splits them, and what the typical one is like.
struct Head {
  Head(std::string_view text, char separated_by, const std::string& source);

  /// The later half, which titles seldom reach.
  [[nodiscard]] std::span<const Row> body() const {
    return std::span(rows).subspan(rows.size() / 2);
  }
  /// How many of the row's cells in columns of numbers are of that kind.
  [[nodiscard]] Index count(const Row& row, Cell::Kind kind) const;
  /// It has the typical width, and numbers but no word where numbers belong.
  [[nodiscard]] bool is_data(const Row& row) const;

  char separator;
  std::vector<Row> rows;
  /// What ended the rows early. Under a wrong separator it means nothing.
  std::exception_ptr failure;
  /// The commonest size of a row with numbers, and how many of those cells are ever filled.
  std::size_t size = 0;
  std::size_t filled = 0;
  /// For each of the `filled` columns, whether it mostly holds numbers.
  std::vector<bool> is_numeric;
};

}  // namespace relent::cli::tables
