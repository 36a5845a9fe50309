// Chooses the rule for a pair's domain, and takes independent joints a marginal at a time.
#include <cmath>

#include "core/checks.hpp"
#include "engine/exact.hpp"
#include "engine/result.hpp"
#include "engine/stopping.hpp"
#include "estimators/quadrature/domains.hpp"
#include "estimators/quadrature/quadrature.hpp"

namespace relent::detail::inline quadrature {
namespace {

bool splits_into_marginals(const Task& task) {
  return task.formula().cross_term() && task.pair.p.is_product() && task.pair.q.is_product();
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
    falls_short = falls_short || !one.warnings.empty();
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

}  // namespace relent::detail::inline quadrature
