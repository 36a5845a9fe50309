#include <algorithm>

#include "command.hpp"
#include "json.hpp"
#include "plot_option.hpp"
#include "process.hpp"
#include "progress_monitor.hpp"
#include "relent/study.hpp"
#include "result.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

std::vector<StudyMethod> parse_methods(std::string_view text) {
  std::vector<StudyMethod> methods;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    std::string name(text.substr(start, end - start));
    std::erase(name, ' ');
    methods.emplace_back(parse_method(name));
    start = end + 1;
  }
  return methods;
}

StudyOptions read_options(const Arguments& arguments) {
  StudyOptions options;
  options.methods = arguments.read("--methods", parse_methods).value_or(options.methods);
  options.repeats = arguments.read("--repeats", parse_repeats).value_or(options.repeats);
  options.n_samples = arguments.read("--samples", parse_samples).value_or(options.n_samples);
  options.seed = arguments.read("--seed", parse_seed);
  options.threads = arguments.read("--threads", parse_threads);
  options.proposal = arguments.read("--proposal", parse_spec_operand);
  options.team = arguments.team;
  return options;
}

using StudyRunner = std::function<Study(const StudyOptions&)>;

StudyRunner read_study_of_divergence(const Arguments& arguments) {
  const Divergence plain =
      arguments.get("DIVERGENCE", [](std::string_view name) { return Divergence::named(name); });
  if (!arguments.has("Q") || arguments.has("--x") || arguments.has("--y")) {
    throw std::invalid_argument(
        arguments.has("Q") ? "--x and --y are for a study of mi"
                           : "Q is missing; the usage is relent study DIVERGENCE P Q [OPTIONS]");
  }
  return [divergence = read_divergence(plain.name(), arguments),
          p = arguments.get("P", parse_spec_operand), q = arguments.get("Q", parse_spec_operand)](
             const StudyOptions& options) { return study(divergence, p, q, options); };
}

StudyRunner read_study_of_information(const Arguments& arguments) {
  if (arguments.has("Q") || arguments.has("--alpha") || !arguments.has("--y")) {
    throw std::invalid_argument(
        "a study of mi takes one joint distribution and --y, and no --alpha");
  }
  const AnyDistribution joint = arguments.get("P", parse_spec_operand);
  return
      [joint, parts = read_coordinates(arguments, joint.dimension())](const StudyOptions& options) {
        return study_mutual_information(joint, parts, options);
      };
}

void run_study(const Arguments& arguments) {
  const std::string& name = arguments.given.at("DIVERGENCE");
  const StudyRunner runner =
      name == "mi" ? read_study_of_information(arguments) : read_study_of_divergence(arguments);
  const StudyOptions options = read_options(arguments);
  const std::unique_ptr<Output> plot = open_plot(arguments);

  const Study result = with_progress(options, runner);
  // The numbers come first, so that a full disk does not lose them.
  print(arguments.has("--json")
            ? to_json(name == "mi" ? "mi" : Divergence::named(name).name(), result)
            : text_of(result));
  if (plot && !was_interrupted()) {
    plot->write(to_svg(result));
    plot->commit();
  }
}

}  // namespace

Command study_command() {
  const StudyOptions defaults;
  return {
      .name = "study",
      .summary = "Bias, RMSE, coverage and time of methods as the samples grow",
      .parameters =
          {{.name = "DIVERGENCE", .help = "kl, js or any other of them, or mi", .required = true},
           {.name = "P", .help = "The posterior: a spec, or @FILE", .required = true},
           {.name = "Q",
            .help = "The prior, in the same forms. For mi there is none, and P is a joint"},
           {"--x", "A,B", "For mi: coordinates from 1 (default: all but those of --y)"},
           {"--y", "A,B", "For mi: the other coordinates"},
           {"--methods", "M,M", "Any but exact and quadrature, such as knn (default mc,cv,qmc)"},
           {"--repeats", "R",
            "Runs of each method at each size (default " + std::to_string(defaults.repeats) + ")"},
           {"--samples", "N",
            "The largest size, after 64, 256, ... (default " + std::to_string(defaults.n_samples) +
                ")"},
           {"--alpha", "A", "The divergence's alpha, if it has one (default 0.5)"},
           {"--proposal", "SPEC", "What importance draws from; adds it to the default methods"},
           {"--seed", "S", "Repeats all but the times (default: a fresh one, which is reported)"},
           {"--threads", "T", "Does not change the errors (default: OpenMP's setting)"},
           {"--plot", "FILE.svg", "Draw the RMSE against the samples, on logarithmic axes"},
           {"--json", "", "Print one JSON object"}},
      .examples = {"kl 'gamma(2.5)' 'lognormal(0.8)' --samples 4096 --plot study.svg",
                   "js normal laplace --methods mc,qmc --repeats 20 --samples 1e4 --json"},
      .run = run_study,
      .runs_on_all_ranks = [](const Arguments&) { return true; }};
}

}  // namespace relent::cli
