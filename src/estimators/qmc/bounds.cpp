#include "estimators/qmc/bounds.hpp"

#include <algorithm>
#include <vector>

#include "divergence/finiteness/verdict.hpp"
#include "engine/exact.hpp"
#include "estimators/quadrature/quadrature.hpp"

namespace relent::detail::inline qmc {
namespace {

PairEstimate without_sampling(const Task& task, const Pair& pair) {
  Task part = task.for_pair(pair);
  part.tolerance = Tolerance{.relative = 1e-6};
  const Verdict verdict = check_finiteness(task.formula(), pair);
  part.variance = verdict.variance;
  const std::optional<double> exact = verdict.why_infinite ? infinity : closed_form(part);
  return exact ? PairEstimate{.value = *exact} : estimate_by_quadrature(part);
}

/// Adds the components of a model that are products, with their logs of weight, up to a few.
void collect_products(const Model& model, double log_weight, std::vector<Component>& found) {
  constexpr std::size_t most = 6;
  if (model.is_product() && found.size() < most) {
    found.push_back({.log_weight = log_weight, .model = &model});
  }
  for (const Component& component : model.mixture_components()) {
    collect_products(*component.model, log_weight + component.log_weight, found);
  }
}

}  // namespace

double component_bound(const Task& task) {
  const double order = task.divergence.alpha().value_or(1);
  double least = infinity;
  if (task.divergence.name() != "renyi" || order >= 1) {
    return least;
  }
  std::vector<Component> of_p;
  std::vector<Component> of_q;
  collect_products(task.pair.p, 0, of_p);
  collect_products(task.pair.q, 0, of_q);
  for (const Component& p : of_p) {
    for (const Component& q : of_q) {
      if (const PairEstimate part = without_sampling(task, {*p.model, *q.model});
          part.warnings.empty()) {
        const double log_weight = order * p.log_weight + (1 - order) * q.log_weight;
        least = std::min(least, part.value + part.std_error + log_weight / (order - 1));
      }
    }
  }
  return least;
}

PairEstimate marginal_bound(const Task& task) {
  PairEstimate greatest;
  for (Index c = 0; c < task.pair.p.dimension() && task.formula().obeys_data_processing(); ++c) {
    const SharedModel p = task.pair.p.marginal_of(c);
    const SharedModel q = task.pair.q.marginal_of(c);
    if (!p || !q) {
      continue;
    }
    const PairEstimate one = without_sampling(task, {*p, *q});
    if (one.value > greatest.value && (one.warnings.empty() || one.value == infinity)) {
      greatest = one;
    }
  }
  return greatest;
}

}  // namespace relent::detail::inline qmc
