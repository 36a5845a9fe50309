#include "separator.hpp"

#include <algorithm>
#include <utility>

#include "layout.hpp"
#include "messages.hpp"
#include "records.hpp"

namespace relent::cli::tables {
namespace {

using Kind = Cell::Kind;

/// How well a separator does. All zero means that it does not split the table.
struct Merit {
  /// A header of several names agrees with it.
  bool has_header = false;
  /// The length of all the numbers that it sets free.
  std::size_t n_digits = 0;

  bool operator>(const Merit& other) const {
    return std::pair(has_header, n_digits) > std::pair(other.has_header, other.n_digits);
  }
};

Merit merit(const Preview& preview) {
  if (preview.size < 2) {
    return {};
  }
  const Layout layout = find_layout(preview);
  Merit result{.has_header = layout.header && preview.rows[*layout.header].size() > 1};
  Index n_split = 0;
  for (const Row& row : preview.body()) {
    for (std::size_t column = 0; row.size() > 1 && column < row.size(); ++column) {
      result.n_digits += row.cells[column].is_number() ? row.texts[column].size() : 0;
    }
    n_split += row.size() > 1 && row.count(Kind::number) > 0 ? 1 : 0;
  }
  const bool starts_well = preview.rows[layout.data].count(Kind::word) == 0;
  const bool splits =
      result.has_header ? n_split > 0 || starts_well : 2 * n_split >= std::ssize(preview.body());
  return splits ? result : Merit();
}

bool is_quoted_label(const Row& row, std::size_t column) {
  const std::string& text = row.texts[column];
  return row.cells[column].is_word() && !contains(text, '"') &&
         contains(row.text, '"' + text + '"');
}

/// Rows such as 1,5 are two numbers or one. `spaced` reads them as one.
bool commas_are_in_numbers(const Preview& commas, const Preview& spaced,
                           const std::string& source) {
  const Layout layout = find_layout(spaced);
  const Row* example = nullptr;
  bool cannot_be_split = false;
  for (const Row& row : std::span(spaced.rows).subspan(layout.data)) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string& text = row.texts[column];
      const std::size_t comma = text.find(',');
      if (comma == std::string_view::npos || is_quoted_label(row, column)) {
        continue;
      }
      if (comma == 0 || !row.cells[column].is_number() || contains(row.text, ",\"")) {
        return false;
      }
      example = example != nullptr ? example : &row;
      // No whole number is written as 05 or -0.
      cannot_be_split |= text.starts_with("-0,") ||
                         (row.size() > 1 && row.count(Kind::word) == 0) ||
                         (text[comma + 1] == '0' && is_digit(text[comma + 2]));
    }
  }
  if (example == nullptr) {
    return false;
  }
  const std::optional<std::size_t> header = find_layout(commas).header;
  const std::string& names = header ? commas.rows[*header].text : example->comment;
  // "Length, mm" may be one name, and a title may have commas.
  const bool has_own_header =
      layout.header && (!header || spaced.rows[*layout.header].line > commas.rows[*header].line);
  if (has_own_header && !contains(spaced.rows[*layout.header].text, ',')) {
    return true;
  }
  if (contains(names, ',') && !contains(names, ", ")) {
    return false;
  }
  if (!cannot_be_split) {
    refuse(source, example->line,
           quote(example->text) +
               " is ambiguous: the comma may separate columns or be part of a number; add a "
               "header such as x,y or x");
  }
  return true;
}

/// Columns lined up with tabs and spaces, where not every tab ends a cell.
bool tabs_are_padding(const Preview& tabs, const Preview& spaced) {
  const auto is_even = [](const Preview& preview) {
    const Layout layout = find_layout(preview);
    return std::ranges::all_of(std::span(preview.rows).subspan(layout.data), [&](const Row& row) {
      return row.size() == preview.size && (layout.header || row.count(Kind::word) == 0);
    });
  };
  return spaced.size > 0 && is_even(spaced) &&
         (find_layout(tabs).header
              ? !is_even(tabs) && spaced.size > 1
              : !is_even(tabs) || (find_layout(spaced).header && spaced.size > 1));
}

/// Without a header, "1.5 a;1" and "3;Jan 1, 2024" hold a number under either of two separators.
void refuse_buried_numbers(const Preview& best, const Preview& rival, const std::string& source) {
  const Row& own = best.rows.back();
  const Row& other = rival.rows.back();
  for (std::size_t i = 0; own.line == other.line && i < other.size(); ++i) {
    const bool counts =
        other.cells[i].is_number() && (rival.separator != white_space || other.cells[i].mark != 0);
    if (counts && other.size() > 1 &&
        std::ranges::find(own.texts, other.texts[i]) == own.texts.end()) {
      refuse(source, own.line,
             quote(own.text) + " is ambiguous: its columns may be separated by " +
                 quote({&best.separator, 1}) + " or by " + quote({&rival.separator, 1}) +
                 "; add a header");
    }
  }
}

}  // namespace

Preview sniff_separator(std::string_view text, const std::string& source,
                        const MissingValues& missing) {
  Preview spaced(text, white_space, source, missing);
  const std::string first = spaced.rows.empty() ? "" : lower_case(spaced.rows.front().texts[0]);
  if (first.starts_with("sep=") && first.size() <= 5 && !first.ends_with('"')) {
    Preview told(text, first.size() == 5 ? first.back() : '\t', source, missing);
    told.rows.erase(told.rows.begin(), told.rows.begin() + (told.rows.empty() ? 0 : 1));
    return told;
  }
  std::vector<Preview> heads;
  for (const char separator : {'\t', ';', '|', ','}) {
    if (contains(text, separator)) {
      if (Preview preview(text, separator, source, missing); merit(preview) > Merit()) {
        heads.push_back(std::move(preview));
      }
    }
  }
  const auto best = std::ranges::max_element(
      heads, [](const Preview& a, const Preview& b) { return merit(b) > merit(a); });
  if (best == heads.end() ||
      (best->separator == ',' && commas_are_in_numbers(*best, spaced, source)) ||
      (best->separator == '\t' && tabs_are_padding(*best, spaced))) {
    return spaced;
  }
  if (const Merit own = merit(*best); !own.has_header && best->separator != '\t') {
    if (const Merit rival = merit(spaced); rival.n_digits > own.n_digits) {
      if (rival.has_header) {
        return spaced;
      }
      refuse_buried_numbers(*best, spaced, source);
    }
    // The separators that come earlier are the rarer ones in labels.
    for (const Preview& rival : std::span(heads.begin(), best)) {
      refuse_buried_numbers(*best, rival, source);
    }
  }
  return std::move(*best);
}

}  // namespace relent::cli::tables
