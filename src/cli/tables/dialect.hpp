#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "decimal_marks.hpp"
#include "reader.hpp"

namespace relent::cli::tables {

/// How a text table is written: its separator, columns, header and decimal marks.
struct Dialect {
  char separator = ',';
  std::vector<Column> columns{};
  /// The line of the first row of data.
  Index first_line = 0;
  /// The header's text, so that a repeat of it among the data can be skipped.
  std::string header{};
  /// Lines that were skipped as headings but might be data, which a warning lists.
  std::vector<Index> doubtful_lines{};
  MarkEvidence marks{};
  /// The mean length of the first rows, used to reserve memory.
  Index row_bytes = 1;
};

/// Works out the separator, the header and any title from the start of a file.
Dialect sniff_dialect(std::string_view text, const std::string& source);

}  // namespace relent::cli::tables
