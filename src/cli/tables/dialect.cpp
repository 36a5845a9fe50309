#include "dialect.hpp"

#include <algorithm>

#include "layout.hpp"
#include "lines.hpp"
#include "messages.hpp"
#include "records.hpp"
#include "row_kinds.hpp"
#include "separator.hpp"

namespace relent::cli::tables {
namespace {

using Kind = Cell::Kind;

/// Takes a first row with numbers as the header where it plainly is one.
void check_numeric_header(const Preview& preview, Layout& layout, const std::string& source) {
  constexpr std::size_t telling_cells = 50;
  const Row& row = preview.rows[layout.data];
  const std::size_t n_below = preview.rows.size() - layout.data - 1;
  if (row.size() != preview.size || n_below == 0 || row.count(Kind::number) == 0) {
    return;
  }
  const bool is_unlike = has_numbers_unlike_data(preview, layout.data);
  const bool has_names = preview.count(row, Kind::word) > 0;
  const bool is_telling = n_below * preview.filled >= telling_cells;
  if ((is_range_header(row) && (row.texts[0].empty() || (is_unlike && is_telling))) ||
      (has_names && is_unlike &&
       (is_telling || preview.count(row, Kind::word) > preview.count(row, Kind::number)))) {
    layout = {layout.data, layout.data + 1};
  } else if (has_names || (is_unlike && is_telling)) {
    refuse(source, row.line,
           quote(row.text) + " is ambiguous: it may be a header or data" +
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

std::vector<std::string> find_names(const Preview& preview, const Layout& layout,
                                    const std::string& source) {
  if (layout.header) {
    const Row& row = preview.rows[*layout.header];
    if (preview.size == 1 && row.filled() > 1) {
      return {row.text};
    }
    std::vector<std::string> names = row.texts;
    names.insert(names.begin(), row.size() < preview.filled ? 1 : 0, "");
    names.resize(std::max(preview.filled, row.filled()));
    return names;
  }
  if (layout.data > 0 && preview.separator == white_space) {
    if (auto names = split_at_wide_gaps(preview.rows[layout.data - 1].text);
        names.size() == preview.filled) {
      return names;
    }
  }
  // numpy.savetxt writes its header as a comment.
  const std::string& comment = preview.rows[layout.data].comment;
  for (const char separator : {preview.separator, white_space}) {
    if (std::ranges::count(comment, '"') % 2 == 0) {
      std::vector<std::string> names = split_line(comment, separator, source);
      if (names.size() == preview.filled && read_cell(names.back()).is_word()) {
        return names;
      }
    }
  }
  return std::vector<std::string>(preview.filled);
}

/// Weka's ARFF declares its columns, and has rows with commas after the line @data.
std::optional<Dialect> arff_dialect(std::string_view text, const std::string& source) {
  Input input(text, source);
  Lines lines(input);
  Dialect dialect{.comment = '%'};
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::string words = lower_case(trim(*line));
    if (words.starts_with("@attribute")) {
      const std::string_view rest = trim(trim(*line).substr(std::string_view("@attribute").size()));
      const bool is_quoted = rest.starts_with('\'') || rest.starts_with('"');
      const std::size_t end = is_quoted ? rest.find(rest[0], 1) : rest.find_first_of(" \t");
      const std::string_view name = rest.substr(0, end).substr(is_quoted ? 1 : 0);
      dialect.columns.push_back({.name = std::string(name),
                                 .is_numeric = words.ends_with("numeric") ||
                                               words.ends_with("real") ||
                                               words.ends_with("integer")});
    } else if (words == "@data" && !dialect.columns.empty()) {
      dialect.first_line = lines.number() + 1;
      dialect.row_bytes = 8 * std::ssize(dialect.columns);
      return dialect;
    } else if (!words.empty() && !words.starts_with('%') && !words.starts_with("@relation")) {
      break;
    }
  }
  return std::nullopt;
}

/// With no numbers to go by, the first row is the header, and has the separator.
Dialect dialect_without_numbers(const std::vector<Row>& rows, const std::string& source) {
  if (rows.size() < 2) {
    refuse(source, rows[0].line,
           "there are no rows of numbers, only text such as " + quote(rows[0].text));
  }
  const std::size_t found = rows[0].text.find_first_of("\t;|,");
  Dialect dialect{.separator = found == std::string::npos ? '\t' : rows[0].text[found],
                  .first_line = rows[1].line,
                  .header = rows[0].text,
                  .row_bytes = 8};
  for (std::string& name : split_line(rows[0].text, dialect.separator, source)) {
    dialect.columns.push_back({.name = std::move(name), .is_numeric = false});
  }
  return dialect;
}

}  // namespace

Dialect sniff_dialect(std::string_view text, const std::string& source,
                      const MissingValues& missing) {
  if (const std::optional<Dialect> declared = arff_dialect(text, source)) {
    return *declared;
  }
  const Preview preview = sniff_separator(text, source, missing);
  if (preview.failure) {
    std::rethrow_exception(preview.failure);
  }
  if (preview.rows.empty()) {
    refuse(source, "the file is empty, or has only comments");
  }
  if (preview.size == 0) {
    return dialect_without_numbers(preview.rows, source);
  }
  Layout layout = find_layout(preview);
  if (!layout.header) {
    check_numeric_header(preview, layout, source);
  }
  const Row& first = preview.rows[layout.data];
  if (!layout.header && layout.data > 0 && preview.separator != white_space) {
    if (const Row& above = preview.rows[layout.data - 1];
        above.filled() > 1 && !first.follows_gap) {
      refuse(source, first.line,
             "the row has " + counted(static_cast<Index>(first.size()), "cell") +
                 ", but the header on line " + std::to_string(above.line) + " has " +
                 std::to_string(above.size()));
    }
  }

  Dialect dialect{.separator = preview.separator, .first_line = first.line};
  const std::vector<std::string> names = find_names(preview, layout, source);
  const bool is_nameless = layout.header && is_range_header(preview.rows[*layout.header]);
  for (std::size_t column = 0; column < names.size(); ++column) {
    const bool is_index = column == 0 && names.size() > 1 && !names[1].empty() &&
                          (names[0].empty() || names[0] == "Unnamed: 0");
    const Row& below =
        preview.rows[layout.data - (layout.header && layout.data > *layout.header + 1 ? 1 : 0)];
    dialect.columns.push_back(
        {.name = is_nameless ? "" : names[column],
         .is_numeric = column < preview.filled && preview.is_numeric[column],
         .not_data = is_index                        ? "row labels"
                     : names[column].ends_with("__") ? "the sampler's"
                                                     : "",
         .second_name = &below != &first && column < below.size() ? below.texts[column] : ""});
  }
  for (std::size_t i = 0; i < layout.data; ++i) {
    const Row& row = preview.rows[i];
    if (i == layout.header) {
      dialect.header = row.text;
    }
    const bool is_plain_title = layout.header && i < layout.header && !preview.is_data(row) &&
                                (i + 1 < layout.header || preview.rows[i + 1].follows_gap ||
                                 (preview.size > 1 && row.filled() != preview.filled));
    if (i == layout.header ? preview.is_data(row) : !is_plain_title) {
      dialect.doubtful_lines.push_back(row.line);
    }
  }
  std::size_t bytes = 0;
  for (const Row& row : std::span(preview.rows).subspan(layout.data)) {
    bytes += row.text.size() + 1;
    std::ranges::for_each(row.cells, [&](const Cell& cell) { dialect.marks.add(cell); });
  }
  dialect.row_bytes = static_cast<Index>(bytes / (preview.rows.size() - layout.data));
  return dialect;
}

}  // namespace relent::cli::tables
