#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cells.hpp"
#include "relent/types.hpp"

// Whether 1,234 and 1.234 are a little over one or over a thousand.
namespace relent::cli::tables {

/// What numbers that are not ambiguous show of how a file is written.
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
struct Sighting {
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

/// The marks in one column's numbers.
class ColumnMarks {
 public:
  /// `position` is where the number is stored.
  void add(const Cell& cell, std::string_view text, Index line, std::size_t position);

  /// Multiplies those of `values` whose mark turns out to separate thousands, or refuses the
  /// column if that cannot be told.
  void settle(std::vector<double>& values, const MarkEvidence& file, char separator,
              const std::string& source) const;

 private:
  struct Mark {
    Sighting sure;
    Sighting ambiguous;
    std::vector<std::uint32_t> ambiguous_positions;
  };

  Mark point_;
  Mark comma_;
  /// Numbers without a mark, as stand beside 1.234 if that is 1234, and those of three digits.
  bool has_wholes_ = false;
  bool has_hundreds_ = false;
};

}  // namespace relent::cli::tables
