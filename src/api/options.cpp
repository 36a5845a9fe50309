#include "api/options.hpp"

#include <algorithm>
#include <string>

#include "api/methods.hpp"
#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "engine/result.hpp"

namespace relent::detail::inline api {
namespace {

constexpr Index default_samples = Index{1} << 20;
constexpr Index default_cap = 10'000'000'000;
constexpr Index most_neighbors = 1000;

std::optional<Tolerance> tolerance_of(const EstimateOptions& options) {
  if (!options.rtol && !options.atol) {
    return std::nullopt;
  }
  const Tolerance tolerance{require_not_negative("options", "rtol", options.rtol.value_or(0)),
                            require_not_negative("options", "atol", options.atol.value_or(0))};
  if (tolerance.relative == 0 && tolerance.absolute == 0) {
    refuse("options: rtol or atol must be positive, but neither is above 0");
  }
  return tolerance;
}

Method method_for_distributions(const EstimateOptions& options) {
  if (options.method == Method::smc) {
    refuse("options: the method smc needs an Unnormalized on one side at least");
  }
  if (is_for_samples(options.method)) {
    refuse("options: the method " + std::string(to_string(options.method)) +
           " needs a sample on one side at least, but both are distributions");
  }
  if (options.neighbors || !options.log_ratio_estimators.empty()) {
    refuse(std::string("options: ") + (options.neighbors ? "neighbors" : "log_ratio_estimators") +
           " is for a sample, but both sides are distributions");
  }
  if (!options.proposal) {
    if (options.method == Method::importance) {
      refuse("options: the method importance needs a proposal");
    }
    return options.method;
  }
  if (options.method != Method::automatic && options.method != Method::importance) {
    refuse("options: a proposal is for the method importance, but the method is " +
           std::string(to_string(options.method)));
  }
  return Method::importance;
}

void check_options_for_samples(const EstimateOptions& options) {
  if (options.method != Method::automatic && !is_for_samples(options.method)) {
    refuse(
        "options: the method " + std::string(to_string(options.method)) +
        " needs two distributions; for a sample use auto, classifier, knn, knn-textbook or counts");
  }
  const auto forbid = [](const std::string& name, bool is_given) {
    if (is_given) {
      refuse("options: " + name +
             " does not apply to a sample, whose rows are all there is to use");
    }
  };
  forbid("n_samples", options.n_samples.has_value());
  forbid("rtol", options.rtol.has_value());
  forbid("atol", options.atol.has_value());
  forbid("proposal", options.proposal.has_value());
  if (std::ranges::count(options.log_ratio_estimators, nullptr) > 0) {
    refuse("options: one of the log_ratio_estimators is null");
  }
  if (options.neighbors) {
    require_count("options", "neighbors", *options.neighbors, 1, most_neighbors);
  }
}

}  // namespace

CheckedOptions check_options(const EstimateOptions& options, bool has_sample) {
  if (has_sample) {
    check_options_for_samples(options);
  }
  const Method method = has_sample ? options.method : method_for_distributions(options);
  const std::optional<Tolerance> tolerance = tolerance_of(options);
  const Index n_samples = options.n_samples.value_or(tolerance ? default_cap : default_samples);
  return {.method = method,
          .reduction = checked(options.reduction),
          .tolerance = tolerance,
          .n_samples = require_count("options", "n_samples", n_samples, 1, limits::samples),
          .proposal = options.proposal ? &Access::model(*options.proposal) : nullptr,
          .threads = thread_count(options.threads)};
}

}  // namespace relent::detail::inline api
