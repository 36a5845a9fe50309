#include "command.hpp"
#include "json.hpp"
#include "output.hpp"
#include "progress_monitor.hpp"
#include "relent/approximate.hpp"
#include "result.hpp"
#include "sides.hpp"

namespace relent::cli {
namespace {

void run_approximate(const Arguments& arguments) {
  const AnyDistribution target =
      with_context("SPEC", [&] { return parse_spec_operand(arguments.given.at("SPEC")); });
  const Divergence divergence = read_divergence_option("kl", arguments);
  const Direction direction = arguments.has("--reverse") ? Direction::reverse : Direction::forward;
  const Approximation found =
      with_progress(read_estimate_options(arguments), [&](const EstimateOptions& options) {
        return approximate(target, arguments.given.at("FAMILY"), {divergence, direction, options});
      });
  print(arguments.has("--json") ? to_json(divergence.name(), found)
                                : found.distribution.spec() + "\n" + text_of(found.estimate));
}

}  // namespace

Command approximate_command() {
  return {
      .name = "approximate",
      .summary = "The member of a family that is nearest to a distribution",
      .parameters = {{.name = "SPEC", .help = "The distribution to approximate", .required = true},
                     {.name = "FAMILY",
                      .help = "A name, or a spec with ? for what to choose",
                      .required = true},
                     {"--divergence", "D", "kl (default), or another command"},
                     {"--alpha", "A", "The divergence's alpha, if it has one (default 0.5)"},
                     {"--reverse", "", "Minimise D(member, SPEC), and not D(SPEC, member)"},
                     {"--samples", "N", "Draws for the measurement of the result"},
                     {"--rtol", "R",
                      "Measure until half the interval is at most R times the value"},
                     {"--atol", "A", "Or until it is at most A"},
                     {"--seed", "S",
                      "Repeats a run bit for bit (default: a fresh one, which is reported)"},
                     {"--threads", "T", "Does not change the result (default: OpenMP's setting)"},
                     {"--json", "", "Print one JSON object"}},
      .examples = {"'gamma(3)' lognormal --reverse",
                   "'laplace' 'mixture(?, [normal, normal])' --divergence js"},
      .run = run_approximate};
}

}  // namespace relent::cli
