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
  bool point = false;      ///< Some number certainly has a decimal point.
  bool comma = false;      ///< Some number certainly has a decimal comma.
  bool thousands = false;  ///< Some number has a thousands separator.

  void add(const Cell& cell) {
    point |= !cell.is_ambiguous && cell.mark == '.';
    comma |= !cell.is_ambiguous && cell.mark == ',';
    thousands |= cell.has_thousands;
  }
};

/// A cell that a message may have to point at. Line 0 means that there is none.
struct CellLocation {
  Index line = 0;  ///< Counted from 1, or 0 if no cell is recorded.
  std::string text{};

  /// Records `cell` on line `at`, unless a cell is already recorded.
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
  /// Notes a number's point or comma. `position` is its index in the `values` given to `resolve`.
  void add(const Cell& cell, std::string_view text, Index line, std::size_t position);

  /// Multiplies by 1000 those of `values` whose mark turns out to separate thousands. Throws if
  /// the file does not show which is meant.
  void resolve(std::vector<double>& values, const MarkEvidence& file, char separator,
               const std::string& source) const;

 private:
  /// Where one character, the point or the comma, occurs in the column's numbers.
  struct Mark {
    CellLocation unambiguous;  ///< The first cell where it must be the decimal mark.
    CellLocation ambiguous;    ///< The first cell where it may separate thousands, as in 1,234.
    std::vector<std::uint32_t> ambiguous_positions;  ///< Indices of values such as 1,234.
  };

  Mark point_;                 ///< The column's uses of '.'.
  Mark comma_;                 ///< The column's uses of ','.
  bool has_integers_ = false;  ///< Integers in the column suggest that 1.234 means 1234.
  bool has_three_digit_integers_ = false;  ///< Such as 950: stronger evidence that 1.234 is 1234.
};

}  // namespace relent::cli::tables
