#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "relent/detail/messages.hpp"

namespace relent::cli::tables {

/// What a cell's text stands for.
struct Cell {
  enum class Kind { number, missing, word };

  Kind kind = Kind::word;
  char mark = 0;  ///< The decimal mark that a number has or implies: '.', ',' or 0 for none.
  bool has_thousands = false;  ///< Has a thousands separator, as in 1,234.5 or 1.234.567.
  /// The mark in 1,234 or 1.234 may be decimal or separate thousands. `value` takes it as decimal.
  bool is_ambiguous = false;
  double value = 0;  ///< The number, if `kind` is `number`.

  [[nodiscard]] bool is_number() const { return kind == Kind::number; }
  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
};

/// Classifies trimmed text, and converts it if it is a number.
Cell read_cell(std::string_view text);

/// The user's own spellings of a missing value.
class MissingValues {
 public:
  MissingValues() = default;
  explicit MissingValues(const std::vector<std::string>& spellings);

  /// `read_cell`, but these spellings are missing too.
  [[nodiscard]] Cell read(std::string_view text) const;
  /// The spellings that are numbers, which match by value.
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

 private:
  std::vector<double> numbers_;
  std::vector<std::string> words_;  ///< In lower case.
};

/// Removes spaces, no-break spaces and byte-order marks from both ends.
std::string_view trim(std::string_view text);

using detail::lower_case;

template <class Part>
bool contains(std::string_view text, const Part& part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// Whether `text` is one or more digits, and nothing else.
bool is_digits(std::string_view text);

/// Whether `text` starts with a spreadsheet's error value, such as #DIV/0!.
bool is_spreadsheet_error(std::string_view text);

}  // namespace relent::cli::tables
