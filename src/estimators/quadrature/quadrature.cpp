// Chooses the rule for a pair's domain, and takes independent joints a marginal at a time.
#include <cmath>

#include "core/checks.hpp"
#include "engine/exact.hpp"
#include "engine/result.hpp"
#include "engine/stopping.hpp"
#include "estimators/partition/quantile_grid.hpp"
#include "estimators/quadrature/domains.hpp"
#include "estimators/quadrature/quadrature.hpp"

namespace relent::detail::inline quadrature {
namespace {

bool splits_into_marginals(const Task& task) {
  return task.formula().cross_term() && task.pair.p.is_product() && task.pair.q.is_product();
}

Warning in_coordinate(Index i, Warning warning) {
  warning.message = "In coordinate " + std::to_string(i) + ": " + warning.message;
  return warning;
}

PairEstimate by_marginals(const Task& task) {
  const double cross = *task.formula().cross_term();
  PairEstimate total{.method = Method::quadrature};
  bool falls_short = false;
  for (Index i = 0; i < task.pair.p.dimension(); ++i) {
    const SharedModel p = task.pair.p.marginal_of(i);
    const SharedModel q = task.pair.q.marginal_of(i);
    Task part = task.for_pair({*p, *q});
    part.tolerance.reset();
    const std::optional<double> exact = closed_form(part);
    PairEstimate one = exact ? PairEstimate{.value = *exact} : estimate_by_quadrature(part);
    if (std::isinf(one.value)) {
      one.method = Method::quadrature;
      return one;
    }
    for (Warning& warning : one.warnings) {
      if (warning.code == "tolerance_not_met") {
        falls_short = true;
      } else {
        total.warnings.push_back(in_coordinate(i, std::move(warning)));
      }
    }
    total.std_error = total.std_error * std::abs(1 + cross * one.value) +
                      one.std_error * std::abs(1 + cross * total.value);
    total.value += one.value * (1 + cross * total.value);
    if (std::isinf(total.value)) {
      return {.value = total.value, .method = Method::quadrature};
    }
  }
  if (task.tolerance ? half_width(total.std_error, infinity) > task.tolerance->allowed(total.value)
                     : falls_short) {
    total.warnings.push_back(tolerance_not_met("the limit of quadrature"));
  }
  return total;
}

}  // namespace

bool allows_quadrature(const Task& task) {
  return task.pair.p.dimension() == 1 || splits_into_marginals(task) ||
         fits_in_small_box(task.pair);
}

PairEstimate estimate_by_quadrature(const Task& task) {
  if (task.pair.p.dimension() == 1) {
    return task.pair.p.space_of(0) == Space::discrete ? sum_over_integers(task)
                                                      : integrate_over_line(task);
  }
  if (!allows_quadrature(task)) {
    refuse("method quadrature: this pair has " + std::to_string(task.pair.p.dimension()) +
           " dimensions, and " + task.formula().name() +
           " between them is neither a short sum nor one of independent parts; use qmc");
  }
  return splits_into_marginals(task) ? by_marginals(task) : sum_over_box(task);
}

std::vector<Warning> check_normalization(const Task& task) {
  std::vector<Warning> found;
  if (is_all_built_in(task.pair.p) && is_all_built_in(task.pair.q)) {
    return found;
  }
  if (task.pair.p.dimension() == 1) {
    // A bounded integrand needs no nodes but those that the masses need.
    const Divergence bounded = Divergence::hellinger2();
    found = estimate_by_quadrature({bounded, task.pair, task.stream, task.n_samples, task.threads,
                                    Tolerance{.absolute = 1}, nullptr, task.progress})
                .warnings;
    std::erase_if(found, [](const Warning& warning) { return warning.code != "not_normalized"; });
  } else if (task.pair.p.is_product() && task.pair.q.is_product()) {
    for (Index i = 0; i < task.pair.p.dimension(); ++i) {
      const SharedModel p = task.pair.p.marginal_of(i);
      const SharedModel q = task.pair.q.marginal_of(i);
      for (Warning& warning : check_normalization(task.for_pair({*p, *q}))) {
        found.push_back(in_coordinate(i, std::move(warning)));
      }
    }
  }
  return found;
}

}  // namespace relent::detail::inline quadrature
