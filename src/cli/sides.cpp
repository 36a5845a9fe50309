#include "sides.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <numeric>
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
  report.source = table.source;
  const Index dimension = table.n_columns();
  return {std::move(table.values),
          dimension,
          {std::move(table.weights), std::move(table.names), std::move(table.categories)}};
}

const std::array<Parameter, 4> file_options{
    {{"--columns", "A,B",
      "Of sample files: names, numbers from 1, or ranges such as 2-5\n(default: all of numbers; "
      "compare and mi take text too)"},
     {"--exclude", "A,B", "Columns to leave out, in the same forms"},
     {"--weights", "COLUMN", "Each row's weight, in each file that has the column"},
     {.name = "--missing",
      .value = "TEXT",
      .help = "One more spelling of a missing value; may be repeated",
      .repeated = true}}};

ReadOptions read_file_options(const Arguments& arguments, bool keeps_text) {
  const auto one_column = [](std::string_view text) {
    if (text.empty()) {
      throw std::invalid_argument("the value must be a column's name or number");
    }
    return std::string(text);
  };
  return {.columns = arguments.read("--columns", parse_columns).value_or(ColumnChoice()),
          .exclude = arguments.read("--exclude", parse_columns).value_or(ColumnChoice()),
          .weights = arguments.read("--weights", one_column).value_or(""),
          .missing = arguments.has("--missing") ? arguments.lists.at("--missing")
                                                : std::vector<std::string>(),
          .keeps_text = keeps_text};
}

Sample read_operand(std::string_view operand, const Arguments& arguments, FileReport& report,
                    bool keeps_text = false) {
  const ReadOptions options = read_file_options(arguments, keeps_text);
  const auto read = [&](std::string_view path) { return read_sample_file(path, options); };
  return take_sample(operand, arguments.get(operand, read), report);
}

void forbid_file_options(const Arguments& arguments, const std::string& cause) {
  for (const Parameter& option : file_options) {
    if (arguments.has(option.name)) {
      throw std::invalid_argument(option.name + ": " + cause);
    }
  }
}

/// The columns from `first` up to `end`, of some rows.
Sample block_of(const Sample& sample, const std::vector<Index>& rows, Index first, Index end) {
  SampleOptions options;
  for (Index c = first; c < end; ++c) {
    options.names.push_back(sample.names()[c]);
    options.categories.emplace_back(sample.categories(c).begin(), sample.categories(c).end());
  }
  std::vector<double> values;
  for (const Index row : rows) {
    std::ranges::copy(sample.values().subspan(row * sample.dimension() + first, end - first),
                      std::back_inserter(values));
    if (!sample.weights().empty()) {
      options.weights.push_back(sample.weights()[row]);
    }
  }
  return {std::move(values), end - first, std::move(options)};
}

}  // namespace

std::vector<Parameter> with_file_options(std::vector<Parameter> parameters) {
  const auto first_option = std::ranges::find_if(
      parameters, [](const Parameter& each) { return each.name.starts_with("--"); });
  parameters.insert(first_option, file_options.begin(), file_options.end());
  return parameters;
}

bool has_sample_file(const Arguments& arguments) {
  const auto is_file = [](std::string_view text) {
    return is_path(text) && !parse_unless_path(text);
  };
  return arguments.get("P", is_file) || arguments.get("Q", is_file);
}

Sides read_sides(const Arguments& arguments, bool keeps_text) {
  std::optional<Side> p = arguments.get("P", parse_unless_path);
  std::optional<Side> q = arguments.get("Q", parse_unless_path);
  FileReport report;
  if (!p && !q) {
    auto [first, second] = read_sample_files(arguments.given.at("P"), arguments.given.at("Q"),
                                             read_file_options(arguments, keeps_text));
    p = take_sample("P", std::move(first), report);
    q = take_sample("Q", std::move(second), report);
  } else if (!p || !q) {
    (p ? q : p) = read_operand(p ? "Q" : "P", arguments, report, keeps_text);
  }
  if (report.description.empty()) {
    forbid_file_options(arguments, "neither P nor Q is a sample file");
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

std::optional<AnyDistribution> read_spec_unless_file(const Arguments& arguments) {
  if (!arguments.get("FILE", parse_unless_path)) {
    return std::nullopt;
  }
  forbid_file_options(arguments, "FILE is a spec, not a sample file");
  return arguments.get("FILE", parse_spec_operand);
}

std::vector<Sample> read_parts(std::string_view operand, const Arguments& arguments,
                               const std::vector<std::string>& options, FileReport& report,
                               bool keeps_text) {
  ReadOptions how = read_file_options(arguments, keeps_text);
  for (const std::string& option : options) {
    how.parts.push_back(arguments.get(option, parse_columns));
  }
  SampleTable table =
      arguments.get(operand, [&](std::string_view path) { return read_sample_file(path, how); });
  std::vector<Index> sizes = table.part_sizes;
  sizes.insert(sizes.begin(), table.n_columns() - std::reduce(sizes.begin(), sizes.end()));
  if (sizes[0] == 0) {
    throw std::invalid_argument(table.source + ": no column is left for data");
  }
  const Sample whole = take_sample(operand, std::move(table), report);
  std::vector<Index> rows(whole.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Sample> parts;
  Index first = 0;
  for (const Index size : sizes) {
    parts.push_back(block_of(whole, rows, first, first + size));
    first += size;
  }
  return parts;
}

Sample rows_of(const Sample& sample, const std::vector<Index>& rows) {
  return block_of(sample, rows, 0, sample.dimension());
}

}  // namespace relent::cli
