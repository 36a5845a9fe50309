#include "result.hpp"

#include <sstream>

#include "json.hpp"
#include "output.hpp"
#include "sides.hpp"
#include "values.hpp"

namespace relent::cli {

Divergence read_divergence(std::string_view name, const Arguments& arguments) {
  const std::optional<double> alpha = arguments.read("--alpha", parse_real);
  return with_context("--alpha", [&] { return Divergence::named(name, alpha); });
}

EstimateOptions read_estimate_options(const Arguments& arguments) {
  EstimateOptions options;
  options.method = arguments.read("--method", parse_method).value_or(options.method);
  options.n_samples = arguments.read("--samples", parse_samples);
  options.seed = arguments.read("--seed", parse_seed);
  options.threads = arguments.read("--threads", parse_threads);
  options.reduction = arguments.read("--reduction", parse_reduction).value_or(options.reduction);
  options.rtol = arguments.read("--rtol", parse_tolerance);
  options.atol = arguments.read("--atol", parse_tolerance);
  options.proposal = arguments.read("--proposal", parse_spec_operand);
  options.neighbors = arguments.read("--neighbors", parse_samples);
  options.team = arguments.team;
  return options;
}

void print_estimate(const Arguments& arguments, std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings) {
  if (arguments.has("--json")) {
    print(to_json(name, estimate, file_warnings));
    return;
  }
  std::ostringstream text = text_stream();
  text << estimate << '\n';
  for (const Warning& warning : file_warnings) {
    text << "warning " << warning.code << ": " << warning.message << '\n';
  }
  print(text.view());
}

void print_study(const Arguments& arguments, const Divergence& divergence, const Study& study) {
  if (arguments.has("--json")) {
    print(to_json(divergence, study));
    return;
  }
  std::ostringstream text = text_stream();
  text << study << '\n';
  print(text.view());
}

}  // namespace relent::cli
