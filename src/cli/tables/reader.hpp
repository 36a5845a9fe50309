#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "input.hpp"
#include "relent/sample.hpp"
#include "sample_file.hpp"

namespace relent::cli::tables {

/// A column of a sample file.
struct Column {
  std::string name{};
  bool is_numeric = true;  ///< Whether the column holds numbers, judged from the first rows.
  bool is_index = false;   ///< Holds row labels, such as pandas' index or R's row names.
};

/// Positions among a file's columns, from 0. An empty list means every numeric column.
using Positions = std::vector<std::size_t>;

/// A file whose columns are known, and whose rows are still to be read.
class Reader {
 public:
  virtual ~Reader() = default;

  [[nodiscard]] virtual const std::string& source() const = 0;
  [[nodiscard]] virtual const std::vector<Column>& columns() const = 0;
  /// Reads the `chosen` columns of every row. It consumes the file, so call it only once.
  virtual SampleTable read(const Positions& chosen) = 0;
};

bool is_npy(Input& input);  ///< Whether the input starts as a NumPy .npy file does.
std::unique_ptr<Reader> npy_reader(Input input);
std::unique_ptr<Reader> text_reader(Input input);

/// A column as messages name it: its quoted name, or else its number from 1.
std::string column_label(std::span<const Column> columns, std::size_t position);

[[noreturn]] void refuse_too_many_values(const std::string& source);
/// Throws if the file named `source` has more columns than limits::dimension.
void check_dimension(const std::string& source, Index n_columns);

/// Removes each row that holds a NaN, with a warning. `first_place` is like "on line 7".
void skip_incomplete_rows(SampleTable& table, const std::string& first_place);

}  // namespace relent::cli::tables
