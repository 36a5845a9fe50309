#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cells.hpp"
#include "input.hpp"
#include "relent/sample.hpp"
#include "sample_file.hpp"

namespace relent::cli::tables {

/// A column of a sample file.
struct Column {
  std::string name{};
  bool is_numeric = true;  ///< Whether the column holds numbers, judged from the first rows.
  /// Why it is left out unless chosen, as "row labels" are, or else empty.
  std::string_view not_data{};
  std::string
      second_name{};  ///< From a second row of text under the names. It can choose the column.
};

using Positions = std::vector<std::size_t>;  ///< Positions among a file's columns, from 0.

/// The columns to read.
struct Selection {
  Positions data{};
  /// Whether the user named them. If not, those that turn out not to hold numbers are left out.
  bool is_chosen = false;
  std::optional<std::size_t> weights{};
  bool keeps_text = false;
  std::vector<Positions> parts{};  ///< The last of the data, which the user has named.

  [[nodiscard]] bool names(std::size_t position) const;

  /// Those of the data, and then that of the weights.
  [[nodiscard]] Positions all() const;
};

/// A file whose columns are known, and whose rows are still to be read.
class Reader {
 public:
  virtual ~Reader() = default;

  [[nodiscard]] virtual const std::string& source() const = 0;
  [[nodiscard]] virtual const std::vector<Column>& columns() const = 0;
  /// Reads those columns of every row, with the weights as the last. It consumes the file.
  virtual SampleTable read(const Selection& selection) = 0;
};

bool is_npy(Input& input);  ///< Whether the input starts as a NumPy .npy file does.
std::unique_ptr<Reader> npy_reader(Input input, const MissingValues& missing);
std::unique_ptr<Reader> text_reader(Input input, const MissingValues& missing);

/// A column as messages name it: its quoted name, or else its number from 1.
std::string column_label(std::span<const Column> columns, std::size_t position);

[[noreturn]] void refuse_too_many_values(const std::string& source);
/// Throws if the file named `source` has more columns than limits::dimension.
void check_dimension(const std::string& source, Index n_columns);

/// Removes each row that holds a NaN, with a warning. `first_place` is like "on line 7".
void skip_incomplete_rows(SampleTable& table, const std::string& first_place);

}  // namespace relent::cli::tables
