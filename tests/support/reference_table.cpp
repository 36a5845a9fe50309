#include "support/reference_table.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace relent::test {
namespace {

/// The non-empty pieces of `text` between any of the separators.
std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> pieces;
  for (auto start = text.find_first_not_of(separators); start != std::string::npos;) {
    const auto end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

double to_number(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end != '\0') {
    throw std::runtime_error("'" + text + "' in a reference table is not a number");
  }
  return value;
}

}  // namespace

const std::string& ReferenceRow::text(const std::string& column) const {
  const auto cell = cells_.find(column);
  if (cell == cells_.end()) {
    throw std::runtime_error("no column '" + column + "' in the row " + describe());
  }
  return cell->second;
}

double ReferenceRow::number(const std::string& column) const { return to_number(text(column)); }

std::vector<double> ReferenceRow::numbers(const std::string& column) const {
  const std::vector<std::string> pieces = split(text(column), "[, ]");
  std::vector<double> values(pieces.size());
  std::transform(pieces.begin(), pieces.end(), values.begin(), to_number);
  return values;
}

bool ReferenceRow::has_tag(std::string_view tag) const {
  const std::vector<std::string> tags = split(text("tag"), ",");
  return std::find(tags.begin(), tags.end(), tag) != tags.end();
}

std::string ReferenceRow::describe() const {
  std::ostringstream out;
  for (const auto& [column, cell] : cells_) {
    out << column << ": " << cell << "; ";
  }
  return out.str();
}

std::string fixture_path(const std::string& file_name) {
  return RELENT_TEST_DATA_DIR "/" + file_name;
}

std::string reference_path(const std::string& file_name) {
  const char* folder = std::getenv("RELENT_REFERENCE_DIR");
  return folder != nullptr ? folder + ("/" + file_name) : fixture_path(file_name);
}

std::vector<ReferenceRow> read_reference_table(const std::string& file_name) {
  return read_table(reference_path(file_name));
}

std::vector<ReferenceRow> read_table(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) {
    throw std::runtime_error("cannot read " + path);
  }
  const std::vector<std::string> columns = split(line, "\t");
  std::vector<ReferenceRow> rows;
  while (std::getline(file, line)) {
    const std::vector<std::string> pieces = split(line, "\t");
    if (pieces.size() != columns.size()) {
      throw std::runtime_error("this line does not match its table's header: " + line);
    }
    std::map<std::string, std::string> cells;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      cells[columns[i]] = pieces[i];
    }
    rows.emplace_back(std::move(cells));
  }
  return rows;
}

}  // namespace relent::test
