#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace relent::test {

/// One line of a reference table. Asking for a column that the table lacks throws.
class ReferenceRow {
 public:
  explicit ReferenceRow(std::map<std::string, std::string> cells) : cells_(std::move(cells)) {}

  [[nodiscard]] const std::string& text(const std::string& column) const;
  /// Reads "inf" and "nan" too. A value past the range of doubles becomes 0 or infinite.
  [[nodiscard]] double number(const std::string& column) const;
  /// The same for a list such as "[3, 5]". A lone number is a list of one.
  [[nodiscard]] std::vector<double> numbers(const std::string& column) const;
  /// Whether `tag` is one of the words in the column "tag".
  [[nodiscard]] bool has_tag(std::string_view tag) const;
  /// Every cell with its column's name, for the message of a failed check.
  [[nodiscard]] std::string describe() const;

 private:
  std::map<std::string, std::string> cells_;
};

/// In tests/data.
std::string fixture_path(const std::string& file_name);

/// In the folder that the environment variable RELENT_REFERENCE_DIR names, or else in tests/data.
std::string reference_path(const std::string& file_name);

/// The rows of a tab-separated file with a header.
std::vector<ReferenceRow> read_table(const std::string& path);

/// The rows of a table such as "moments.tsv", from its `reference_path`.
std::vector<ReferenceRow> read_reference_table(const std::string& file_name);

}  // namespace relent::test
