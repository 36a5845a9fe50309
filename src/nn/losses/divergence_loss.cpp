#include <algorithm>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "engine/result.hpp"
#include "relent/nn/bayesian.hpp"
#include "relent/nn/divergences.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

/// In the order of `named_modules`, without the cost of its paths.
void find_bayesian_layers(const Module& module, PooledVector<const NormalBayesianLayer*>& found) {
  if (const auto* layer = dynamic_cast<const NormalBayesianLayer*>(&module)) {
    found.push_back(layer);
  }
  for (Index i = 0; i < module.child_count(); ++i) {
    find_bayesian_layers(module.child(i), found);
  }
}

/// The sum of scalars over `divisor`, rounded to `dtype` once.
Tensor divided_sum(std::vector<Tensor> terms, double divisor, DType dtype) {
  CompensatedSum total;
  for (const Tensor& term : terms) {
    total.add(term.item() / divisor);
  }
  Tensor out = full({}, total.value(), dtype);
  const auto backward = [divisor](const Tensor& upstream, Inputs inputs) {
    return PooledVector<Tensor>(inputs.size(), full({}, upstream.item() / divisor, DType::float64));
  };
  return record(std::move(out), std::move(terms), backward);
}

}  // namespace

DivergenceLoss::DivergenceLoss(Reduction reduction, const std::string& device)
    : reduction_(checked(reduction)) {
  require_cpu("a divergence loss", device);
  if (reduction == Reduction::none) {
    refuse("the reduction of a divergence loss must be sum or mean, but it is none");
  }
}

Tensor DivergenceLoss::operator()(const Module& network, Context& context) const {
  PooledVector<const NormalBayesianLayer*> layers;
  find_bayesian_layers(network, layers);
  if (layers.empty()) {
    refuse("a divergence loss needs a network with a Bayesian layer, but this " +
           network.class_name() + " has none");
  }
  Index count = 0;
  DType dtype = DType::float32;
  for (const NormalBayesianLayer* layer : layers) {
    for (const WeightPosterior& weights : layer->posteriors()) {
      count += weights.mu.value().size();
      dtype = wider(dtype, weights.mu.value().dtype());
    }
  }
  const Index divisor = reduction_ == Reduction::mean ? std::max<Index>(count, 1) : 1;
  return divided_sum(detail_sums(layers, context), static_cast<double>(divisor), dtype);
}

std::vector<Tensor> DivergenceLoss::detail_sums(DetailLayers layers, Context& context) const {
  std::vector<Tensor> sums;
  for (const NormalBayesianLayer* layer : layers) {
    for (const WeightPosterior& weights : layer->posteriors()) {
      sums.push_back(sum_over(weights, *layer, context));
    }
  }
  return sums;
}

}  // namespace relent::nn
