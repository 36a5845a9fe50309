#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "decimal_marks.hpp"
#include "reader.hpp"

namespace relent::cli::tables {

/// How a text table is laid out.
struct Shape {
  char separator = ',';
  std::vector<Column> columns{};
  /// The line of the first row of data.
  Index first_line = 0;
  /// The header's text, to know it if it comes again.
  std::string header{};
  /// Lines above the data that were passed over, though they could have been meant otherwise.
  std::vector<Index> doubtful_lines{};
  MarkEvidence marks{};
  /// A guess at the bytes in a row.
  Index row_bytes = 1;
};

/// Works out the separator, the header and any title from the start of a file.
Shape find_shape(std::string_view text, const std::string& source);

}  // namespace relent::cli::tables
