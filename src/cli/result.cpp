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

Divergence read_divergence_option(std::string_view by_default, const Arguments& arguments) {
  const auto named = [](std::string_view name) {
    return std::string(Divergence::named(name).name());
  };
  return read_divergence(arguments.read("--divergence", named).value_or(std::string(by_default)),
                         arguments);
}

Coordinates read_coordinates(const Arguments& arguments, Index dimension) {
  std::vector<bool> is_taken(dimension);
  const auto parse = [&](std::string_view text) {
    std::vector<Index> coordinates;
    for (const std::string& item : parse_columns(text)) {
      const std::size_t dash = item.find('-');
      const Index first = parse_samples(item.substr(0, dash));
      const Index last = parse_samples(item.substr(dash + 1));
      if (first > last || last > dimension) {
        throw std::invalid_argument("the coordinates are 1 to " + std::to_string(dimension) +
                                    ", but one is " + quote(item));
      }
      for (Index c = first - 1; c < last; ++c) {
        if (is_taken[c]) {
          throw std::invalid_argument("coordinate " + std::to_string(c + 1) + " is chosen twice");
        }
        is_taken[c] = true;
        coordinates.push_back(c);
      }
    }
    return coordinates;
  };
  const auto read = [&](const char* name) {
    return arguments.read(name, parse).value_or(std::vector<Index>());
  };
  Coordinates parts{read("--x"), read("--y"), read("--given")};
  for (Index c = 0; c < dimension && !arguments.has("--x"); ++c) {
    parts.x.insert(parts.x.end(), is_taken[c] ? 0 : 1, c);
  }
  return parts;
}

std::string text_of(const std::vector<Warning>& warnings) {
  std::string text;
  for (const Warning& warning : warnings) {
    text += "warning " + warning.code + ": " + warning.message + '\n';
  }
  return text;
}

void print_estimate(const Arguments& arguments, std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings) {
  print(arguments.has("--json") ? to_json(name, estimate, file_warnings)
                                : text_of(estimate) + text_of(file_warnings));
}

}  // namespace relent::cli
