#include "estimators/qmc/marginal_bound.hpp"

#include "divergence/finiteness/verdict.hpp"
#include "engine/exact.hpp"
#include "estimators/quadrature/quadrature.hpp"

namespace relent::detail::inline qmc {

PairEstimate marginal_bound(const Task& task) {
  PairEstimate greatest;
  for (Index c = 0; c < task.pair.p.dimension() && task.formula().obeys_data_processing(); ++c) {
    const SharedModel p = task.pair.p.marginal_of(c);
    const SharedModel q = task.pair.q.marginal_of(c);
    if (!p || !q) {
      continue;
    }
    Task marginal = task.for_pair({*p, *q});
    marginal.tolerance = Tolerance{.relative = 1e-6};
    marginal.variance = check_finiteness(task.formula(), marginal.pair).variance;
    const std::optional<double> exact = closed_form(marginal);
    const PairEstimate one =
        exact ? PairEstimate{.value = *exact} : estimate_by_quadrature(marginal);
    if (one.value > greatest.value && (one.warnings.empty() || one.value == infinity)) {
      greatest = one;
    }
  }
  return greatest;
}

}  // namespace relent::detail::inline qmc
