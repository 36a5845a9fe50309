#pragma once

#include <algorithm>
#include <cmath>

#include "cli/tables/sample_file.hpp"
#include "fuzz.hpp"

namespace relent::fuzz {

/// Reads every column of numbers, and then a choice of columns.
inline void read_sample(std::string_view bytes) {
  const std::vector<cli::ColumnChoice> choices{{"1"}, {"3", "2"}, {"value"}};
  for (const cli::ColumnChoice& columns : {cli::ColumnChoice{}, choices[bytes.size() % 3]}) {
    cli::SampleTable table;
    if (accepts(
            [&] { table = cli::read_sample_bytes(bytes, "the input", {.columns = columns}); })) {
      require(table.n_columns() > 0 && table.n_rows() > 0 &&
                  table.n_rows() * table.n_columns() == std::ssize(table.values),
              "the values fill one or more rows");
      require(columns.empty() || table.names.size() == columns.size(), "the choice is kept");
      require(std::ranges::all_of(table.values, [](double x) { return std::isfinite(x); }),
              "every value is finite");
    }
  }
}

}  // namespace relent::fuzz
