#include <sstream>

#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "relent/estimate.hpp"
#include "relent/spec.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

std::string summary(std::string_view name) {
  const std::map<std::string_view, std::string_view> full_names{
      {"kl", "Kullback-Leibler"},
      {"js", "generalized Jensen-Shannon"},
      {"geometric-js", "geometric Jensen-Shannon"}};
  const auto found = full_names.find(name);
  return "The " + std::string(found == full_names.end() ? name : found->second) +
         " divergence of P from Q";
}

EstimateOptions read_options(const Arguments& arguments) {
  EstimateOptions options;
  options.method = arguments.read("--method", parse_method).value_or(options.method);
  options.n_samples = arguments.read("--samples", parse_samples);
  options.seed = arguments.read("--seed", parse_seed);
  options.threads = arguments.read("--threads", parse_threads);
  options.reduction = arguments.read("--reduction", parse_reduction).value_or(options.reduction);
  return options;
}

void run(std::string_view name, const Arguments& arguments) {
  const std::optional<double> alpha = arguments.read("--alpha", parse_number);
  const Divergence divergence = blaming("--alpha", [&] { return Divergence::named(name, alpha); });
  const EstimateOptions options = read_options(arguments);
  const Side p = arguments.get("P", parse_side);
  const Side q = arguments.get("Q", parse_side);
  const Estimate result = estimate(divergence, p, q, options);
  if (arguments.has("--json")) {
    print(to_json(divergence, result));
    return;
  }
  std::ostringstream text;
  text << result << '\n';
  print(text.view());
}

Command divergence_command(std::string_view name) {
  const std::optional<double> alpha = Divergence::named(name).alpha();
  return {.name = std::string(name),
          .summary = summary(name),
          .parameters =
              {
                  {.name = "P",
                   .help = "The posterior: a spec such as 'gamma(2.5)', a list of specs, or @FILE",
                   .required = true},
                  {.name = "Q", .help = "The prior, in the same forms", .required = true},
                  // Without an alpha it is hidden, and the library says why it cannot be given.
                  {"--alpha", "A",
                   alpha ? "The divergence's alpha (default " + to_text(*alpha) + ")" : ""},
                  {"--method", "M", "auto (default), exact or mc"},
                  {"--samples", "N", "Draws per pair, such as 1e6 (default 2^20)"},
                  {"--seed", "S",
                   "Repeats a run bit for bit (default: a fresh one, which is reported)"},
                  {"--threads", "T", "Does not change the result (default: OpenMP's setting)"},
                  {"--reduction", "R", "How pairs are combined: sum (default), mean or none"},
                  {"--json", "", "Print one JSON object"},
              },
          .examples = {std::string("'normal(0, 1)' 'normal(1, 2)'") + (alpha ? " --alpha 0.3" : ""),
                       "'[normal(0, 1), normal(2, 3)]' normal --reduction none --json"},
          .run = [name](const Arguments& arguments) { run(name, arguments); }};
}

}  // namespace

std::vector<Command> divergence_commands() {
  std::vector<Command> commands;
  for (const std::string_view name : Divergence::names()) {
    commands.push_back(divergence_command(name));
  }
  return commands;
}

}  // namespace relent::cli
