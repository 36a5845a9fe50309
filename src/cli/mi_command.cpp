#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "progress_monitor.hpp"
#include "relent/mutual_information.hpp"
#include "result.hpp"
#include "sides.hpp"

namespace relent::cli {
namespace {

void run_mi_of_file(const Arguments& arguments, MutualInformationOptions options) {
  if (arguments.has("--x") && arguments.has("--columns")) {
    throw std::invalid_argument("--x and --columns both choose the columns of x; give one");
  }
  Arguments renamed = arguments;
  if (arguments.has("--x")) {
    renamed.given["--columns"] = arguments.given.at("--x");
  }
  FileReport files;
  const bool has_given = arguments.has("--given");
  const std::vector<Sample> parts = read_parts(
      "FILE", renamed,
      has_given ? std::vector<std::string>{"--y", "--given"} : std::vector<std::string>{"--y"},
      files);
  options.given = has_given ? std::optional(parts[2]) : std::nullopt;
  std::vector<ColumnEstimate> columns;
  const EstimateWithPValue result = files.with_file_context([&] {
    return with_progress(options.estimate, [&](const EstimateOptions& all) {
      options.estimate = all;
      EstimateWithPValue joint = mutual_information(parts[0], parts[1], options);
      if (arguments.has("--each")) {
        options.estimate.seed = joint.seed();
        columns = mutual_information_by_column(parts[0], parts[1], options);
      }
      return joint;
    });
  });
  print(arguments.has("--json")
            ? to_json(result, columns, files.warnings)
            : text_of(result) + (columns.empty() ? "" : "\n" + text_of(columns)) +
                  text_of(files.warnings));
}

void run_mi(const Arguments& arguments) {
  MutualInformationOptions options{.divergence = read_divergence_option("kl", arguments),
                                   .estimate = read_estimate_options(arguments)};
  const std::optional<AnyDistribution> joint = read_spec_unless_file(arguments);
  if (!joint) {
    run_mi_of_file(arguments, options);
    return;
  }
  if (arguments.has("--each")) {
    throw std::invalid_argument("--each is for a sample file");
  }
  const Coordinates parts = read_coordinates(arguments, joint->dimension());
  print_estimate(arguments, "mi",
                 with_progress(options.estimate,
                               [&](const EstimateOptions& all) {
                                 options.estimate = all;
                                 return mutual_information(*joint, parts, options);
                               }),
                 {});
}

}  // namespace

Command mi_command() {
  return {
      .name = "mi",
      .summary = "The mutual information of some columns or coordinates with others",
      .parameters = with_file_options(
          {{.name = "FILE",
            .help = "A sample file, or the spec of a joint distribution",
            .required = true},
           {"--x", "A,B", "Names, numbers from 1 or ranges (default: every other column)"},
           {.name = "--y", .value = "A,B", .help = "The same", .required = true},
           {"--given", "A,B", "Count only the information that is left once these are known"},
           {"--each", "", "Also each column of x alone"},
           {"--divergence", "D", "kl (default), or another command; tv gives Borgonovo's delta"},
           {"--alpha", "A", "The divergence's alpha, if it has one (default 0.5)"},
           {"--method", "M", "auto (default), or one of those of 'relent help kl'"},
           {"--neighbors", "K", "The k of knn (default: its own) or knn-textbook (default 5)"},
           {"--samples", "N", "Draws, for a spec"},
           {"--seed", "S", "Repeats a run bit for bit (default: a fresh one, which is reported)"},
           {"--threads", "T", "Does not change the result (default: OpenMP's setting)"},
           {"--json", "", "Print one JSON object"}}),
      .examples = {"'joint_copula([normal, gamma(2)], frank(4))' --x 1 --y 2"},
      .run = run_mi};
}

}  // namespace relent::cli
