#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "relent/estimate.hpp"
#include "relent/types.hpp"

// Sample files: text tables and NumPy's .npy, told apart by their content. Bad input throws
// std::invalid_argument with the file, the line and the cause.
namespace relent::cli {

/// The chosen columns of a file. There is at least one row, and every value is finite.
struct SampleTable {
  std::string source{};  ///< The file as messages name it: "'loads.csv'" or "standard input".
  std::vector<std::string> names{};  ///< Each chosen column's name, or "" if the file has none.
  std::vector<double> values{};      ///< The table's numbers, in row-major order.
  /// For each column, the labels that its values count from 0, or none if it holds numbers.
  std::vector<std::vector<std::string>> categories{};
  std::vector<double> weights{};  ///< One for each row, or none.
  /// What was left out, with codes such as "rows_skipped" and "columns_skipped".
  std::vector<Warning> warnings{};
  std::vector<Index>
      part_sizes{};  ///< How many of the last columns each of the options' parts has.

  [[nodiscard]] Index n_columns() const { return std::ssize(names); }
  [[nodiscard]] Index n_rows() const { return std::ssize(values) / n_columns(); }
};

/// Column names, numbers from 1, or ranges of those numbers such as "2-5".
using ColumnChoice = std::vector<std::string>;

struct ReadOptions {
  ColumnChoice columns{};  ///< In the order wanted. By default, every column of numbers.
  ColumnChoice exclude{};
  std::string weights{};  ///< The name or number of a column, for each file that has it.
  std::vector<std::string> missing{};  ///< More spellings of a missing value.
  bool keeps_text = false;  ///< Whether columns of text hold categories even if not chosen.
  /// More lists of columns, which follow the others.
  std::vector<ColumnChoice> parts{};
};

/// Reads the value of --columns, such as "load,span" or "2,3".
ColumnChoice parse_columns(std::string_view text);

/// Reads the chosen columns of a text table or .npy file. The path "-" is standard input.
SampleTable read_sample_file(std::string_view path, const ReadOptions& options = {});

/// Reads a file's contents from memory. `source` is its name in messages.
SampleTable read_sample_bytes(std::string_view bytes, const std::string& source,
                              const ReadOptions& options = {});

/// Reads two files, with the second's columns in the order of the first's.
std::array<SampleTable, 2> read_sample_files(std::string_view first, std::string_view second,
                                             const ReadOptions& options = {});

}  // namespace relent::cli
