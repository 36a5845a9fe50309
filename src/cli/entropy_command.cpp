#include "command.hpp"
#include "progress_monitor.hpp"
#include "result.hpp"
#include "sides.hpp"

namespace relent::cli {
namespace {

constexpr const char* entropy_method_help = R"(auto (default): knn, or counts for discrete data
knn: nearest neighbours, with their bias corrected
knn-textbook: nearest neighbours as published
counts: frequencies, for a discrete quantity)";

void run_entropy(const Arguments& arguments) {
  const EstimateOptions options = read_estimate_options(arguments);
  if (const std::optional<AnyDistribution> distribution = read_spec_unless_file(arguments)) {
    print_estimate(arguments, "entropy", entropy(*distribution, options), {});
    return;
  }
  FileReport files;
  const Sample sample = read_sample(arguments, files);
  const Estimate result = files.with_file_context([&] {
    return with_progress(options, [&](const EstimateOptions& all) { return entropy(sample, all); });
  });
  print_estimate(arguments, "entropy", result, files.warnings);
}

}  // namespace

Command entropy_command() {
  return {
      .name = "entropy",
      .summary = "The entropy of a distribution, or of the one behind a sample file",
      .parameters = with_file_options(
          {{.name = "FILE",
            .help = "A table or a .npy file, - for standard input, or a spec",
            .required = true},
           {"--method", "M", entropy_method_help},
           {"--neighbors", "K", "The k of knn (default: its own) or knn-textbook (default 5)"},
           {"--samples", "N", "Draws, for a spec whose entropy has no exact value"},
           {"--seed", "S", "Repeats a run bit for bit (default: a fresh one, which is reported)"},
           {"--threads", "T", "Does not change the result (default: OpenMP's setting)"},
           {"--json", "", "Print one JSON object"}}),
      .examples = {"loads.csv --columns load",
                   "loads.csv --method knn-textbook --neighbors 3 --json"},
      .run = run_entropy};
}

}  // namespace relent::cli
