#pragma once

#include "relent/tensor.hpp"

// The divergence of one tensor of weights from their prior, as a float64 scalar with a gradient.
namespace relent::detail::inline losses {

struct SamplingPlan;

/// A weight's posterior has the location mu and the scale softplus(rho).
struct WeightsAndPrior {
  const Tensor& mu;
  const Tensor& rho;  ///< Of mu's shape and dtype.
  double prior_mu;
  double prior_sigma;
};

/// The geometric Jensen-Shannon divergence between normals, which at alpha 0 is KL.
Tensor closed_form_sum(const WeightsAndPrior& weights, double alpha);

/// The plan's divergence, by Monte Carlo with children of `root`.
Tensor sampled_sum(const WeightsAndPrior& weights, const SamplingPlan& plan,
                   const RandomStream& root);

}  // namespace relent::detail::inline losses
