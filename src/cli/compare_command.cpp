#include <algorithm>
#include <map>

#include "command.hpp"
#include "json.hpp"
#include "plot_option.hpp"
#include "process.hpp"
#include "progress_monitor.hpp"
#include "relent/compare.hpp"
#include "result.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

/// The rows of the file P in the two groups of the column --by, and a line that names the groups.
std::pair<Sides, std::string> read_groups(const Arguments& arguments) {
  FileReport report;
  const std::vector<Sample> parts = read_parts("P", arguments, {"--by"}, report);
  const Sample& data = parts[0];
  const Sample& by = parts[1];
  const auto label = [&](double value) {
    return by.categories(0).empty() ? to_text(value)
                                    : by.categories(0)[static_cast<std::size_t>(value)];
  };
  // Groups are in the order of their labels or numbers, so that of the rows changes nothing.
  std::map<std::pair<std::string, double>, std::vector<Index>> groups;
  for (Index row = 0; by.dimension() == 1 && row < by.size(); ++row) {
    const double value = by.values()[row];
    groups[{by.categories(0).empty() ? "" : label(value), value}].push_back(row);
  }
  if (groups.size() != 2) {
    throw std::invalid_argument("--by needs one column with two groups, but " +
                                quote(arguments.given.at("--by")) + " has " +
                                (by.dimension() > 1
                                     ? tables::counted(by.dimension(), "column")
                                     : tables::counted(std::ssize(groups), "group")));
  }
  const auto& [first, of_first] = *groups.begin();
  const auto& [second, of_second] = *groups.rbegin();
  return {{rows_of(data, of_first), rows_of(data, of_second), std::move(report)},
          "P is the group " + quote(label(first.second)) + ", and Q is " +
              quote(label(second.second)) + "\n"};
}

void run_compare(const Arguments& arguments) {
  if (arguments.has("Q") == arguments.has("--by")) {
    throw std::invalid_argument("compare needs either Q or --by");
  }
  const Divergence divergence = read_divergence_option("js", arguments);
  const EstimateOptions options = read_estimate_options(arguments);
  const std::pair<Sides, std::string> read =
      arguments.has("--by") ? read_groups(arguments)
                            : std::pair(read_sides(arguments, /*keeps_text=*/true), std::string());
  const Sides& sides = read.first;
  const std::unique_ptr<Output> plot = open_plot(arguments);
  const Comparison result = sides.files.with_file_context([&] {
    return with_progress(options, [&](const EstimateOptions& all) {
      return compare(sides.p, sides.q, {divergence, all});
    });
  });
  print(arguments.has("--json") ? to_json(divergence, result, sides.files.warnings)
                                : read.second + text_of(result) + text_of(sides.files.warnings));
  if (plot && !was_interrupted()) {
    plot->write(to_svg(result, sides.p, sides.q));
    plot->commit();
  }
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Whether two tables differ, and in which columns, with p-values",
      .parameters = with_file_options(
          {{.name = "P",
            .help = "A sample file, or a spec. Columns of text count",
            .required = true},
           {.name = "Q", .help = "The same. One of the two at least is a file"},
           {"--by", "COLUMN", "In place of Q: compare the two groups of P's rows"},
           {"--divergence", "D", "kl, tv or any other of the commands (default js)"},
           {"--alpha", "A", "The divergence's alpha, if it has one (default 0.5)"},
           {"--seed", "S", "Repeats a run bit for bit (default: a fresh one, which is reported)"},
           {"--threads", "T", "Does not change the result (default: OpenMP's setting)"},
           {"--plot", "FILE.svg", "Draw both sides of the columns that differ"},
           {"--json", "", "Print one JSON object"}}),
      .examples = {"loads.csv 'gamma(3)' --columns load --json"},
      .run = run_compare};
}

}  // namespace relent::cli
