#include "shape.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "head.hpp"
#include "messages.hpp"
#include "records.hpp"
#include "row_kinds.hpp"

namespace relent::cli::tables {
namespace {

using Kind = Cell::Kind;
constexpr auto npos = std::string_view::npos;

/// Positions among a Head's rows. Those before the header, or else before the data, are titles.
struct Layout {
  std::optional<std::size_t> header{};
  std::size_t data = 0;
};

bool could_be_header(const Head& head, const Row& row, std::size_t data) {
  const bool fits = (row.size() >= head.filled && row.filled() <= head.size) ||
                    (head.size == 1 && (head.separator == white_space)) ||
                    (row.size() + 1 == head.filled && has_row_names(head, data));
  return fits && is_label_row(head, row);
}

std::size_t distinct_names(const Row& row) {
  std::set<std::string_view> names(row.texts.begin(), row.texts.end());
  return names.size() - names.count("");
}

/// The first clean row of data. Details such as "Samples,100" above a header only look like one.
std::size_t first_clean_row(const Head& head) {
  constexpr std::size_t most_details = 30;
  const std::vector<Row>& rows = head.rows;
  std::size_t start = 0;
  for (std::size_t i = 1; i + 1 < std::min(rows.size(), most_details); ++i) {
    if (head.is_data(rows[i - 1]) && !is_detail_row(rows[i - 1])) {
      break;
    }
    const bool stands_apart = rows[i].follows_gap || rows[i].filled() > 2 ||
                              (i == 1 && rows[0].texts[0].find(' ') != npos);
    if (stands_apart && rows[i].count(Kind::word) >= static_cast<Index>(head.filled) &&
        head.is_data(rows[i + 1])) {
      start = i;
      break;
    }
  }
  while (start < rows.size() && !head.is_data(rows[start])) {
    ++start;
  }
  return start < rows.size() ? start : 0;
}

Layout lay_out(const Head& head) {
  const std::vector<Row>& rows = head.rows;
  const std::size_t clean = first_clean_row(head);
  for (std::size_t i = clean; i-- > 0;) {
    if (!could_be_header(head, rows[i], clean)) {
      continue;
    }
    const bool is_second = i > 0 && !rows[i].follows_gap &&
                           could_be_header(head, rows[i - 1], clean) &&
                           distinct_names(rows[i - 1]) >= distinct_names(rows[i]);
    const bool has_gaps = head.count(rows[i], Kind::missing) > 0;
    const std::size_t header = is_second && (has_gaps || is_units_row(head, rows[i])) ? i - 1 : i;
    return {header, header + (is_units_row(head, rows[header + 1]) ? 2 : 1)};
  }
  // Without a header, only a row that cannot be damaged data is a title.
  std::size_t data = 0;
  while (data < clean && rows[data].cells.front().is_word() &&
         (is_label_row(head, rows[data]) ||
          (rows[data].size() != head.size && head.is_numeric.front()))) {
    ++data;
  }
  return {std::nullopt, data};
}

/// How well a separator does: whether a header agrees with it, then how many numbers it sets free.
std::pair<bool, Index> merit(const Head& head) {
  const auto joins_numbers = [](std::string_view cell) {
    return cell.find_first_of(";|\t") != npos &&
           cell.find_first_not_of(";|\t 0123456789.-") == npos;
  };
  Index n_numbers = 0;
  Index n_split = 0;
  for (const Row& row : head.body()) {
    if (row.size() > 1 && row.count(Kind::number) > 0) {
      n_numbers += std::ranges::any_of(row.texts, joins_numbers) ? 0 : row.count(Kind::number);
      ++n_split;
    }
  }
  if (head.size < 2) {
    return {};
  }
  const Layout layout = lay_out(head);
  const bool has_header = layout.header.has_value();
  const bool starts_well = head.rows[layout.data].count(Kind::word) == 0;
  if (has_header ? n_split == 0 && !starts_well : 2 * n_split < std::ssize(head.body())) {
    return {};
  }
  return {has_header, n_numbers};
}

/// Rows such as 1,5 are two numbers or one. `spaced` reads them as one.
bool commas_are_in_numbers(const Head& commas, const Head& spaced, const std::string& source) {
  const Layout layout = lay_out(spaced);
  const Row* example = nullptr;
  bool cannot_be_split = false;
  for (const Row& row : std::span(spaced.rows).subspan(layout.data)) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string& text = row.texts[column];
      const std::size_t comma = text.find(',');
      if (comma == npos) {
        continue;
      }
      if (comma == 0 || !row.cells[column].is_number() || row.text.find(",\"") != npos) {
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
  const std::optional<std::size_t> header = lay_out(commas).header;
  const std::string& names = header ? commas.rows[*header].text : example->comment;
  // "Length, mm" may be one name, and a title may have commas.
  const bool has_own_header =
      layout.header && (!header || spaced.rows[*layout.header].line > commas.rows[*header].line);
  if (has_own_header && spaced.rows[*layout.header].text.find(',') == npos) {
    return true;
  }
  if (names.find(',') != npos && names.find(", ") == npos) {
    return false;
  }
  if (!cannot_be_split) {
    refuse(source, example->line,
           shown(example->text) +
               " is ambiguous: the comma may separate columns or be part of a number; add a "
               "header such as x,y or x");
  }
  return true;
}

/// Columns lined up with tabs and spaces, where not every tab ends a cell.
bool tabs_are_padding(const Head& tabs, const Head& spaced) {
  const auto is_even = [](const Head& head) {
    const Layout layout = lay_out(head);
    return std::ranges::all_of(std::span(head.rows).subspan(layout.data), [&](const Row& row) {
      return row.size() == head.size && (layout.header || row.count(Kind::word) == 0);
    });
  };
  return spaced.size > 0 && is_even(spaced) &&
         (lay_out(tabs).header ? !is_even(tabs) && spaced.size > 1
                               : !is_even(tabs) || (lay_out(spaced).header && spaced.size > 1));
}

Head split_best(std::string_view text, const std::string& source) {
  Head spaced(text, white_space, source);
  const std::string first = spaced.rows.empty() ? "" : lower_case(spaced.rows.front().texts[0]);
  if (first.starts_with("sep=") && first.size() <= 5 && !first.ends_with('"')) {
    Head told(text, first.size() == 5 ? first.back() : '\t', source);
    told.rows.erase(told.rows.begin(), told.rows.begin() + (told.rows.empty() ? 0 : 1));
    return told;
  }
  std::optional<Head> best;
  std::pair<bool, Index> best_merit;
  for (const char separator : {'\t', ';', '|', ','}) {
    if (text.find(separator) != npos) {
      Head head(text, separator, source);
      if (const auto own = merit(head); own > best_merit) {
        best_merit = own;
        best = std::move(head);
      }
    }
  }
  if (!best || (best->separator == ',' && commas_are_in_numbers(*best, spaced, source)) ||
      (best->separator == '\t' && tabs_are_padding(*best, spaced))) {
    return spaced;
  }
  return std::move(*best);
}

/// Takes a first row with numbers as the header where it plainly is one.
void check_numeric_header(const Head& head, Layout& layout, const std::string& source) {
  constexpr std::size_t telling_cells = 50;
  const Row& row = head.rows[layout.data];
  const std::size_t n_below = head.rows.size() - layout.data - 1;
  if (row.size() != head.size || n_below == 0 || row.count(Kind::number) == 0) {
    return;
  }
  const bool is_unlike = has_numbers_unlike_data(head, layout.data);
  const bool has_names = head.count(row, Kind::word) > 0;
  const bool is_telling = n_below * head.filled >= telling_cells;
  if ((is_counting_row(row) && (row.texts[0].empty() || (is_unlike && is_telling))) ||
      (has_names && is_unlike &&
       (is_telling || head.count(row, Kind::word) > head.count(row, Kind::number)))) {
    layout = {layout.data, layout.data + 1};
  } else if (has_names || (is_unlike && is_telling)) {
    refuse(source, row.line,
           shown(row.text) + " is ambiguous: it may be a header or data" +
               (has_names ? " with a word among numbers" : "") +
               "; put # before a header, or add one above data");
  }
}

/// For names with spaces in them, above columns that are lined up.
std::vector<std::string> split_at_wide_gaps(std::string_view text) {
  std::vector<std::string> names;
  for (; !text.empty(); text = trim(text.substr(names.back().size()))) {
    names.emplace_back(text.substr(0, text.find("  ")));
  }
  return names;
}

std::vector<std::string> find_names(const Head& head, const Layout& layout,
                                    const std::string& source) {
  if (layout.header) {
    const Row& row = head.rows[*layout.header];
    if (head.size == 1 && row.filled() > 1) {
      return {row.text};
    }
    std::vector<std::string> names = row.texts;
    names.insert(names.begin(), row.size() < head.filled ? 1 : 0, "");
    names.resize(std::max(head.filled, row.filled()));
    return names;
  }
  if (layout.data > 0 && head.separator == white_space) {
    if (auto names = split_at_wide_gaps(head.rows[layout.data - 1].text);
        names.size() == head.filled) {
      return names;
    }
  }
  // numpy.savetxt writes its header as a comment.
  const std::string& comment = head.rows[layout.data].comment;
  for (const char separator : {head.separator, white_space}) {
    if (std::ranges::count(comment, '"') % 2 == 0) {
      std::vector<std::string> names = split_line(comment, separator, source);
      if (names.size() == head.filled && read_cell(names.back()).is_word()) {
        return names;
      }
    }
  }
  return std::vector<std::string>(head.filled);
}

}  // namespace

Shape find_shape(std::string_view text, const std::string& source) {
  const Head head = split_best(text, source);
  if (head.failure) {
    std::rethrow_exception(head.failure);
  }
  if (head.rows.empty()) {
    refuse(source, "the file is empty, or has only comments");
  }
  if (head.size == 0) {
    const Row& last = head.rows.back();
    refuse(source, last.line,
           "there are no rows of numbers, only text such as " + shown(last.text));
  }
  Layout layout = lay_out(head);
  if (!layout.header) {
    check_numeric_header(head, layout, source);
  }
  const Row& first = head.rows[layout.data];
  if (!layout.header && layout.data > 0 && head.separator != white_space) {
    if (const Row& above = head.rows[layout.data - 1]; above.filled() > 1 && !first.follows_gap) {
      refuse(source, first.line,
             "the row has " + counted(static_cast<Index>(first.size()), "cell") +
                 ", but the header on line " + std::to_string(above.line) + " has " +
                 std::to_string(above.size()));
    }
  }

  Shape shape{.separator = head.separator, .first_line = first.line};
  const std::vector<std::string> names = find_names(head, layout, source);
  const bool is_nameless = layout.header && is_counting_row(head.rows[*layout.header]);
  for (std::size_t column = 0; column < names.size(); ++column) {
    const bool is_index = column == 0 && names.size() > 1 && !names[1].empty() &&
                          (names[0].empty() || names[0] == "Unnamed: 0");
    shape.columns.push_back({.name = is_nameless ? "" : names[column],
                             .is_numeric = column < head.filled && head.is_numeric[column],
                             .is_index = is_index});
  }
  for (std::size_t i = 0; i < layout.data; ++i) {
    const Row& row = head.rows[i];
    if (i == layout.header) {
      shape.header = row.text;
    }
    const bool is_plain_title = layout.header && i < layout.header && !head.is_data(row) &&
                                (i + 1 < layout.header || head.rows[i + 1].follows_gap ||
                                 (head.size > 1 && row.filled() != head.filled));
    if (i == layout.header ? head.is_data(row) : !is_plain_title) {
      shape.doubtful_lines.push_back(row.line);
    }
  }
  std::size_t bytes = 0;
  for (const Row& row : std::span(head.rows).subspan(layout.data)) {
    bytes += row.text.size() + 1;
    std::ranges::for_each(row.cells, [&](const Cell& cell) { shape.marks.add(cell); });
  }
  shape.row_bytes = static_cast<Index>(bytes / (head.rows.size() - layout.data));
  return shape;
}

}  // namespace relent::cli::tables
