#include "command.hpp"
#include "plot_option.hpp"
#include "process.hpp"
#include "progress_monitor.hpp"
#include "relent/estimate.hpp"
#include "result.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {
namespace {

struct DivergenceHelp {
  std::string_view summary;
  std::string_view alpha{};
};

DivergenceHelp help_of(std::string_view name) {
  constexpr std::string_view weight = "In [0, 1]: 0 gives kl P Q, and 1 gives kl Q P";
  const std::map<std::string_view, DivergenceHelp> helps{
      {"kl", {"The Kullback-Leibler divergence of P from Q"}},
      {"js", {"The generalized Jensen-Shannon divergence of P from Q", weight}},
      {"geometric-js", {"The geometric Jensen-Shannon divergence of P from Q", weight}},
      {"hellinger2", {"The squared Hellinger distance between P and Q, from 0 to 1"}},
      {"tv", {"The total variation distance between P and Q, from 0 to 1"}},
      {"chi2", {"Pearson's chi-square divergence of P from Q"}},
      {"renyi", {"The Renyi divergence of P from Q", "The order, above 0: 1 gives kl"}}};
  const auto found = helps.find(name);
  return found != helps.end() ? found->second
                              : DivergenceHelp{"A divergence of P from Q", "Its parameter"};
}

constexpr const char* divergence_method_help = R"(auto (default): the best that the pair allows
exact: a closed form
quadrature: adaptive integration, or a sum if discrete
mc: the plain mean over independent draws
cv: mc with control variates
qmc: randomised stratified or Sobol points
importance: draws from --proposal
classifier: models of the log ratio, scored on held-out rows
knn: nearest neighbours in a sample, with their bias corrected
knn-textbook: nearest neighbours as published
counts: frequencies, for a sample of a discrete quantity)";

void run_divergence(std::string_view name, const Arguments& arguments) {
  const Divergence divergence = read_divergence(name, arguments);
  const EstimateOptions options = read_estimate_options(arguments);
  const Sides sides = read_sides(arguments);
  const std::unique_ptr<Output> plot = open_plot(arguments);
  const std::string svg = plot ? plot_sides(arguments, sides.p, sides.q) : "";
  const Estimate result = sides.files.with_file_context([&] {
    return with_progress(options, [&](const EstimateOptions& all) {
      return estimate(divergence, sides.p, sides.q, all);
    });
  });
  print_estimate(arguments, divergence.name(), result, sides.files.warnings);
  if (plot && !was_interrupted()) {
    plot->write(svg);
    plot->commit();
  }
}

Command divergence_command(std::string_view name) {
  const std::optional<double> alpha = Divergence::named(name).alpha();
  const DivergenceHelp help = help_of(name);
  return {
      .name = std::string(name),
      .summary = std::string(help.summary),
      .parameters = with_file_options({
          {.name = "P",
           .help = "The posterior: a spec such as 'gamma(2.5)', a list of specs, @FILE,\n"
                   "a sample file (a table or .npy), or - for standard input",
           .required = true},
          {.name = "Q", .help = "The prior, in the same forms", .required = true},
          // Without an alpha it is hidden, and the library says why it cannot be given.
          {"--alpha", "A",
           alpha ? std::string(help.alpha) + " (default " + to_text(*alpha) + ")" : ""},
          {"--method", "M", divergence_method_help},
          {"--samples", "N", "Draws per pair, such as 1e6 (default 2^20); makes auto sample"},
          {"--rtol", "R", "Go on until half the interval is at most R times the value"},
          {"--atol", "A", "Or until it is at most A; with either, --samples is the cap (1e10)"},
          {"--proposal", "SPEC", "What importance draws from"},
          {"--neighbors", "K", "The k of knn (default: its own) or knn-textbook (default 5)"},
          {"--seed", "S", "Repeats a run bit for bit (default: a fresh one, which is reported)"},
          {"--threads", "T", "Does not change the result (default: OpenMP's setting)"},
          {"--reduction", "R", "How pairs are combined: sum (default), mean or none"},
          {"--plot", "FILE.svg", "Draw P and Q, which must be univariate"},
          {"--json", "", "Print one JSON object"},
      }),
      .examples = {std::string("'normal(0, 1)' 'normal(1, 2)'") + (alpha ? " --alpha 0.3" : ""),
                   "'gamma(2.5)' 'gamma(3)' --method qmc --rtol 1e-2",
                   "'[normal(0, 1), normal(2, 3)]' normal --reduction none --json"},
      .run = [name](const Arguments& arguments) { run_divergence(name, arguments); },
      // Standard input reaches only the first rank, and a file may too.
      .runs_on_all_ranks = [](const Arguments& arguments) { return !has_sample_file(arguments); }};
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
