#pragma once

#include <string>
#include <string_view>

namespace relent::cli::tables {

/// What a cell's text stands for.
struct Cell {
  enum class Kind { number, missing, word };

  Kind kind = Kind::word;
  /// The decimal mark that a number has or implies: '.', ',' or none.
  char mark = 0;
  /// As in 1,234.5 or 1.234.567.
  bool has_thousands = false;
  /// As in 1,234 or 1.234, whose mark may separate thousands. `value` takes it as decimal.
  bool is_ambiguous = false;
  double value = 0;

  [[nodiscard]] bool is_number() const { return kind == Kind::number; }
  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
};

/// `text` has been trimmed.
Cell read_cell(std::string_view text);

/// Without spaces at either end, no-break spaces and byte-order marks among them.
std::string_view trim(std::string_view text);

/// Changes ASCII letters alone.
std::string lower_case(std::string_view text);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// One or more digits, and nothing else.
bool is_digits(std::string_view text);

/// Starts as #DIV/0! and the like do.
bool is_spreadsheet_error(std::string_view text);

}  // namespace relent::cli::tables
