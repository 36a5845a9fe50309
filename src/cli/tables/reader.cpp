#include "reader.hpp"

#include <algorithm>
#include <cmath>

#include "messages.hpp"

namespace relent::cli::tables {

bool Selection::names(std::size_t position) const {
  return is_chosen || position == weights || std::ranges::any_of(parts, [&](const Positions& part) {
           return std::ranges::count(part, position) > 0;
         });
}

Positions Selection::all() const {
  Positions positions = data;
  if (weights) {
    positions.push_back(*weights);
  }
  return positions;
}

std::string column_label(std::span<const Column> columns, std::size_t position) {
  const std::string& name = columns[position].name;
  return name.empty() ? std::to_string(position + 1) : quote(name);
}

void refuse_too_many_values(const std::string& source) {
  refuse(source, "the file is past the limit of 2^28 (" + std::to_string(limits::sample_values) +
                     ") values");
}

void check_dimension(const std::string& source, Index n_columns) {
  if (n_columns > limits::dimension) {
    refuse(source, counted(n_columns, "column") + " are past the limit of " +
                       std::to_string(limits::dimension) + "; each point must be a row");
  }
}

void skip_incomplete_rows(SampleTable& table, const std::string& first_place) {
  const Index n_rows = table.n_rows();
  const Index width = table.n_columns();
  auto kept = table.values.begin();
  for (auto row = kept; row != table.values.end(); row += width) {
    if (std::none_of(row, row + width, [](double value) { return std::isnan(value); })) {
      kept = kept == row ? row + width : std::copy_n(row, width, kept);
    }
  }
  table.values.erase(kept, table.values.end());
  if (table.values.empty()) {
    refuse(table.source, "every row has a missing value, the first " + first_place);
  }
  table.warnings.push_back({"rows_skipped", table.source + ": skipped " +
                                                counted(n_rows - table.n_rows(), "row") +
                                                " with a missing value, the first " + first_place});
}

}  // namespace relent::cli::tables
