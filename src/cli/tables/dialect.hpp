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
  Index first_line = 0;  ///< The line number of the first row of data.
  std::string header{};  ///< The header's text, so that a repeat among the data can be skipped.
  /// Lines that were skipped as headings but might be data, which a warning lists.
  std::vector<Index> doubtful_lines{};
  MarkEvidence marks{};  ///< The decimal marks seen in the first rows.
  Index row_bytes = 1;   ///< The mean length of the first rows, used to reserve memory.
  char comment = '#';    ///< What starts a comment among the data, as # always does.
};

/// Works out the separator, the header and any title from the start of a file.
Dialect sniff_dialect(std::string_view text, const std::string& source,
                      const MissingValues& missing);

}  // namespace relent::cli::tables
