#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cells.hpp"
#include "relent/types.hpp"

// Deciding whether the mark in 1,234 or 1.234 is a decimal mark or a thousands separator.
namespace relent::cli::tables {

/// Which decimal marks a file's unambiguous numbers use, and whether any separates thousands.
struct MarkEvidence {
  bool point = false;
  bool comma = false;
  bool thousands = false;

  void add(const Cell& cell) {
    point |= !cell.is_ambiguous && cell.mark == '.';
    comma |= !cell.is_ambiguous && cell.mark == ',';
    thousands |= cell.has_thousands;
  }
};

/// A cell that a message may have to point at. Line 0 means that there is none.
struct CellLocation {
  Index line = 0;
  std::string text{};

  void keep_first(Index at, std::string_view cell) {
    if (line == 0) {
      line = at;
      text = cell;
    }
  }
  explicit operator bool() const { return line != 0; }
};

/// The points and commas seen in one column's numbers.
class ColumnMarks {
 public:
  /// `position` is the number's index in the `values` that `resolve` is given.
  void add(const Cell& cell, std::string_view text, Index line, std::size_t position);

  /// Multiplies by 1000 those of `values` whose mark turns out to separate thousands. Throws if
  /// the file does not show which is meant.
  void resolve(std::vector<double>& values, const MarkEvidence& file, char separator,
               const std::string& source) const;

 private:
  struct Mark {
    CellLocation unambiguous;
    CellLocation ambiguous;
    std::vector<std::uint32_t> ambiguous_positions;
  };

  Mark point_;
  Mark comma_;
  /// Integers such as 950 in the same column suggest that 1.234 means 1234.
  bool has_integers_ = false;
  bool has_three_digit_integers_ = false;
};

}  // namespace relent::cli::tables
