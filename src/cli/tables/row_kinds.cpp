#include "row_kinds.hpp"

#include <algorithm>
#include <string>

namespace relent::cli::tables {
namespace {

using Kind = Cell::Kind;

/// `words` has a bar before and after each.
bool is_among(std::string_view word, std::string_view words) {
  return contains(words, "|" + lower_case(word) + "|");
}

/// 1.5x, <0.5 and "about 2.5", but not PM2.5, 2theta or "Depth at 2.5 m".
bool is_damaged_number(std::string_view text) {
  const std::string_view last_word = text.substr(text.find(' ') + 1);
  const std::size_t mark = text.find_first_not_of("<>=~$(+-0123456789");
  return is_spreadsheet_error(text) || mark == std::string_view::npos ||
         read_cell(last_word).mark != 0 ||
         (mark > 0 && mark + 1 < text.size() && (text[mark] == '.' || text[mark] == ',') &&
          is_digit(text[mark + 1]));
}

bool is_unit(std::string_view text) {
  constexpr std::string_view units =
      "|%|unit|units|m|mm|cm|km|um|µm|nm|in|ft|g|mg|kg|lb|s|ms|sec|min|h|hz|khz|n|kn|pa|kpa|hpa|"
      "mpa|gpa|bar|psi|j|kj|w|kw|mw|kwh|v|mv|ma|k|°c|°f|°|deg|degc|rad|l|ml|mol|ppm|db|m2|m3|"
      "m²|m³|usd|eur|$|€|count|";
  return text.find_first_not_of("-=:") == std::string_view::npos || text.starts_with('(') ||
         text.starts_with('[') || is_among(text.substr(0, text.find('/')), units);
}

}  // namespace

bool is_label_row(const Preview& preview, const Row& row) {
  if (preview.count(row, Kind::number) > 0) {
    return false;
  }
  if (preview.filled == 1 || row.size() < preview.filled) {
    return row.count(Kind::word) > 0 && !is_damaged_number(row.text);
  }
  for (std::size_t column = 0; column < preview.filled; ++column) {
    if (preview.is_numeric[column] && row.cells[column].is_word() &&
        !is_damaged_number(row.texts[column])) {
      return true;
    }
  }
  return false;
}

bool is_units_row(const Preview& preview, const Row& row) {
  for (std::size_t column = 0; column < std::min(preview.filled, row.size()); ++column) {
    const std::string& text = row.texts[column];
    if (preview.is_numeric[column] &&
        (!is_unit(text) || (text.starts_with('(') && is_damaged_number(text)))) {
      return false;
    }
  }
  return preview.count(row, Kind::word) > 0;
}

bool is_metadata_row(const Row& row) { return row.filled() <= 2 && row.cells.front().is_word(); }

bool has_numbers_unlike_data(const Preview& preview, std::size_t index) {
  const Row& row = preview.rows[index];
  for (std::size_t column = 0; column < std::min(preview.filled, row.size()); ++column) {
    const auto has_digits = [&](const Row& any) {
      return column < any.size() && is_digits(any.texts[column]);
    };
    if (row.cells[column].is_number() &&
        (!has_digits(row) ||
         std::ranges::any_of(std::span(preview.rows).subspan(index + 1), has_digits))) {
      return false;
    }
  }
  return true;
}

bool is_range_header(const Row& row) {
  const std::size_t start = row.texts.front().empty() ? 1 : 0;
  for (std::size_t column = start; column < row.size(); ++column) {
    if (row.texts[column] != std::to_string(column - start)) {
      return false;
    }
  }
  return row.size() > 1;
}

bool has_row_names(const Preview& preview, std::size_t first) {
  const std::string& text = preview.rows[first].text;
  if (text.starts_with('"') && !(text.ends_with('"') && preview.is_numeric.back())) {
    return true;
  }
  // With commas, an extra cell is as likely to be the rest of a number.
  if (preview.separator == ',') {
    return false;
  }
  bool counts_rows = true;
  for (std::size_t i = first; i < preview.rows.size(); ++i) {
    counts_rows &= preview.rows[i].texts.front() == std::to_string(i - first + 1);
  }
  return counts_rows || !preview.is_numeric.front();
}

bool is_summary_row(std::span<const std::string_view> cells) {
  constexpr std::string_view words =
      "|total|totals|grand total|sum|mean|average|avg|median|min|max|std|stdev|sd|count|summe|"
      "gesamt|";
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  return first != cells.end() &&
         is_among(first->substr(0, first->size() - (first->ends_with(':') ? 1 : 0)), words);
}

}  // namespace relent::cli::tables
