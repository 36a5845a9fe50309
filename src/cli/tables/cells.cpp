#include "cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace relent::cli::tables {
namespace {

using namespace std::string_view_literals;

constexpr std::array spaces{" "sv,      "\t"sv,     "\u00A0"sv, "\u202F"sv,
                            "\u2009"sv, "\u3000"sv, "\u200B"sv, "\uFEFF"sv};
constexpr std::array minus_signs{"\u2212"sv, "\u2013"sv};
/// These separate thousands under either decimal mark. An ordinary space separates columns.
constexpr std::array thousands_marks{"\u00A0"sv, "\u202F"sv, "\u2009"sv, "\u2019"sv};

bool is_visible_ascii(char c) { return c > ' ' && c <= '~'; }

std::optional<double> parse(std::string_view text, char mark) {
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto result = fast_float::from_chars_advanced(
      text.data(), end, value, fast_float::parse_options(fast_float::chars_format::general, mark));
  // A number out of range has become 0 or infinity.
  if (result.ptr != end || result.ec == std::errc::invalid_argument) {
    return std::nullopt;
  }
  return value;
}

/// Whether `text` is like 1,234 or -12,345,678, with `mark` for the comma.
bool is_grouped(std::string_view text, char mark) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  const std::size_t lead = text.size() % 4;
  if (text.size() < 5 || lead == 0 || text.front() == '0') {
    return false;
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i % 4 == lead ? text[i] != mark : !is_digit(text[i])) {
      return false;
    }
  }
  return true;
}

std::optional<Cell> read_plain(std::string_view text, char mark) {
  const std::optional<double> value = parse(text, mark);
  if (!value || text.ends_with(',')) {
    return std::nullopt;
  }
  return Cell{.kind = std::isnan(*value) ? Cell::Kind::missing : Cell::Kind::number,
              .mark = std::find(text.begin(), text.end(), mark) == text.end() ? '\0' : mark,
              .is_ambiguous = text.size() <= 8 && is_grouped(text, mark),
              .value = *value};
}

std::optional<Cell> read_grouped(std::string text, char mark, char thousands) {
  const std::size_t point = text.find(mark);
  if (!is_grouped(std::string_view(text).substr(0, point), thousands) ||
      text.find(thousands, point) != std::string_view::npos) {
    return std::nullopt;
  }
  std::erase(text, thousands);
  std::optional<Cell> cell = read_plain(text, mark);
  if (cell) {
    cell->has_thousands = thousands != '\'';
    cell->is_ambiguous = false;
    cell->mark = cell->has_thousands ? mark : cell->mark;
  }
  return cell;
}

/// With ASCII's digits and minus, an apostrophe for other marks of thousands, and e for Fortran's
/// exponent.
std::string respell(std::string_view text) {
  std::string result;
  const auto replace = [&](const auto& spellings, char plain) {
    for (const std::string_view spelling : spellings) {
      if (text.starts_with(spelling)) {
        text.remove_prefix(spelling.size());
        result += plain;
        return true;
      }
    }
    return false;
  };
  while (!text.empty()) {
    if (text.starts_with("\xEF\xBC") && text.size() > 2) {
      result += static_cast<char>(text[2] - '\x60');  // Full-width forms are in ASCII's order.
      text.remove_prefix(3);
    } else if (is_visible_ascii(text.front()) ||
               !(replace(minus_signs, '-') || replace(thousands_marks, '\''))) {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  if (const std::size_t d = result.find_first_of("dD");
      d != std::string_view::npos && result.find('.') < d) {
    result[d] = 'e';
  }
  return result.starts_with('+') && !result.starts_with("+-") ? result.substr(1) : result;
}

bool is_missing(std::string_view text) {
  constexpr std::array names{""sv, "?"sv, "na"sv, "n/a"sv, "null"sv, "#n/a"sv, "<na>"sv};
  return text.size() <= 4 && std::ranges::find(names, lower_case(text)) != names.end();
}

}  // namespace

Cell read_cell(std::string_view text) {
  std::optional<Cell> cell;
  if ((cell = read_plain(text, '.')) || (cell = read_plain(text, ','))) {
    return *cell;
  }
  if (is_missing(text)) {
    return {.kind = Cell::Kind::missing};
  }
  if (is_visible_ascii(text.front()) && !is_digit(text.front()) && text.front() != '+' &&
      text.front() != '-') {
    return {};
  }
  const std::string plain = respell(text);
  for (const char mark : {'.', ','}) {
    if ((cell = read_plain(plain, mark))) {
      return *cell;
    }
  }
  for (const std::string_view marks : {".,", ",.", ".'", ",'"}) {
    if (contains(plain, marks[1]) && (cell = read_grouped(plain, marks[0], marks[1]))) {
      return *cell;
    }
  }
  return {};
}

MissingValues::MissingValues(const std::vector<std::string>& spellings) {
  for (const std::string& spelling : spellings) {
    if (const Cell cell = read_cell(trim(spelling)); cell.is_number()) {
      numbers_.push_back(cell.value);
    } else {
      words_.push_back(lower_case(trim(spelling)));
    }
  }
}

Cell MissingValues::read(std::string_view text) const {
  const Cell cell = read_cell(text);
  const bool is_listed = cell.is_number()
                             ? std::ranges::count(numbers_, cell.value) > 0
                             : !words_.empty() && std::ranges::count(words_, lower_case(text)) > 0;
  return is_listed ? Cell{.kind = Cell::Kind::missing} : cell;
}

std::string_view trim(std::string_view text) {
  std::size_t before = std::string_view::npos;
  while (!text.empty() && text.size() < before &&
         !(is_visible_ascii(text.front()) && is_visible_ascii(text.back()))) {
    before = text.size();
    for (const std::string_view space : spaces) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A"sv,  "#DIV/0!"sv, "#VALUE!"sv, "#NUM!"sv,
                              "#REF!"sv, "#NAME?"sv,  "#NULL!"sv};
  return std::ranges::any_of(errors, [&](std::string_view name) { return text.starts_with(name); });
}

}  // namespace relent::cli::tables
