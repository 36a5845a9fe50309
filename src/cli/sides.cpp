#include "sides.hpp"

#include <cctype>
#include <filesystem>
#include <utility>

#include "relent/spec.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

/// Whether text that is no valid spec was meant as a path, even of a file that is not there.
bool is_path(std::string_view text) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(text, ignored);
  if (text == "-" || (exists(status) && !is_directory(status))) {
    return true;
  }
  if (text.starts_with('@') || text.ends_with(')') || text.ends_with(']')) {
    return false;
  }
  const std::string extension = std::filesystem::path(text).extension();
  return text.find('/') != std::string_view::npos ||
         (extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0);
}

/// Returns nothing for the path of a sample file.
std::optional<Side> parse_unless_path(std::string_view text) {
  try {
    return parse_side(text);
  } catch (const std::invalid_argument&) {
    if (is_path(text)) {
      return std::nullopt;
    }
    throw;
  }
}

Sample take_sample(std::string_view operand, SampleTable table, FileReport& report) {
  report.description += (report.description.empty() ? "" : ", and ") + std::string(operand) +
                        " is " + table.source + ", with " + tables::counted(table.n_rows(), "row") +
                        " of " + tables::counted(table.n_columns(), "column");
  report.warnings.insert(report.warnings.end(), table.warnings.begin(), table.warnings.end());
  return Sample(std::move(table.values), table.n_columns());
}

Sample read_operand(std::string_view operand, const Arguments& arguments, FileReport& report) {
  const ColumnChoice columns = chosen_columns(arguments);
  const auto read = [&](std::string_view path) { return read_sample_file(path, columns); };
  return take_sample(operand, arguments.get(operand, read), report);
}

}  // namespace

ColumnChoice chosen_columns(const Arguments& arguments) {
  return arguments.read("--columns", parse_columns).value_or(ColumnChoice());
}

bool has_sample_file(const Arguments& arguments) {
  const auto is_file = [](std::string_view text) {
    return is_path(text) && !parse_unless_path(text);
  };
  return arguments.get("P", is_file) || arguments.get("Q", is_file);
}

Sides read_sides(const Arguments& arguments) {
  std::optional<Side> p = arguments.get("P", parse_unless_path);
  std::optional<Side> q = arguments.get("Q", parse_unless_path);
  FileReport report;
  if (!p && !q) {
    auto [first, second] = read_sample_files(arguments.given.at("P"), arguments.given.at("Q"),
                                             chosen_columns(arguments));
    p = take_sample("P", std::move(first), report);
    q = take_sample("Q", std::move(second), report);
  } else if (!p || !q) {
    (p ? q : p) = read_operand(p ? "Q" : "P", arguments, report);
  } else if (arguments.has("--columns")) {
    throw std::invalid_argument("--columns: neither P nor Q is a sample file");
  }
  return {std::move(*p), std::move(*q), std::move(report)};
}

AnyDistribution parse_spec_operand(std::string_view text) {
  if (is_path(text) && !parse_unless_path(text)) {
    throw std::invalid_argument(
        quote(text) + " is a path, but a distribution is needed; write @FILE for a file that " +
        "holds a spec, or use 'relent fit' to get one from a sample file");
  }
  return parse_distribution(text);
}

Sample read_sample(const Arguments& arguments, FileReport& report) {
  return read_operand("FILE", arguments, report);
}

}  // namespace relent::cli
