#include "layout.hpp"

#include <algorithm>
#include <set>

#include "records.hpp"
#include "row_kinds.hpp"

namespace relent::cli::tables {
namespace {

using Kind = Cell::Kind;

bool could_be_header(const Preview& preview, const Row& row, std::size_t data) {
  const bool fits = (row.size() >= preview.filled && row.filled() <= preview.size) ||
                    (preview.size == 1 && preview.separator == white_space) ||
                    (row.size() + 1 == preview.filled && has_row_names(preview, data));
  return fits && is_label_row(preview, row);
}

std::size_t distinct_names(const Row& row) {
  std::set<std::string_view> names(row.texts.begin(), row.texts.end());
  return names.size() - names.count("");
}

/// The first clean row of data. Metadata such as "Samples,100" above a header only look like one.
std::size_t first_clean_row(const Preview& preview) {
  constexpr std::size_t most_metadata_rows = 30;
  const std::vector<Row>& rows = preview.rows;
  std::size_t start = 0;
  for (std::size_t i = 1; i + 1 < std::min(rows.size(), most_metadata_rows); ++i) {
    const bool follows_title =
        i == 1 && rows[0].count(Kind::word) > 0 &&
        (preview.separator == white_space || contains(rows[0].texts[0], ' '));
    if (preview.is_data(rows[i - 1]) && !is_metadata_row(rows[i - 1]) && !follows_title) {
      break;
    }
    const bool stands_apart = follows_title || rows[i].follows_gap || rows[i].filled() > 2;
    if (stands_apart && rows[i].count(Kind::word) >= static_cast<Index>(preview.filled) &&
        preview.is_data(rows[i + 1])) {
      start = i;
      break;
    }
  }
  while (start < rows.size() && !preview.is_data(rows[start])) {
    ++start;
  }
  return start < rows.size() ? start : 0;
}

}  // namespace

Layout find_layout(const Preview& preview) {
  const std::vector<Row>& rows = preview.rows;
  const std::size_t clean = first_clean_row(preview);
  for (std::size_t i = clean; i-- > 0;) {
    if (!could_be_header(preview, rows[i], clean)) {
      continue;
    }
    const bool is_second = i > 0 && !rows[i].follows_gap &&
                           could_be_header(preview, rows[i - 1], clean) &&
                           distinct_names(rows[i - 1]) >= distinct_names(rows[i]);
    const bool has_gaps = preview.count(rows[i], Kind::missing) > 0;
    // One more row of text under the names is skipped. The upper row is a title instead if there is
    // only one column, or if it alone has prose's space after a comma.
    const auto is_prose = [&](std::size_t k) {
      return rows[k].text.find(", ") != std::string::npos;
    };
    const std::size_t header =
        is_second && ((preview.size > 1 && (is_prose(i) || !is_prose(i - 1))) || has_gaps ||
                      is_units_row(preview, rows[i]))
            ? i - 1
            : i;
    return {header,
            header < i || is_units_row(preview, rows[header + 1]) ? header + 2 : header + 1};
  }
  // Without a header, only a row that cannot be damaged data is a title.
  std::size_t data = 0;
  while (data < clean && rows[data].cells.front().is_word() &&
         (is_label_row(preview, rows[data]) ||
          (rows[data].size() != preview.size && preview.is_numeric.front()))) {
    ++data;
  }
  return {std::nullopt, data};
}

}  // namespace relent::cli::tables
