#pragma once

#include "relent/types.hpp"

// The closed-form divergence of weights from their prior, straight from mu and rho.
namespace relent::detail::inline losses {

struct WeightDivergence {
  double prior_mu = 0;
  double prior_sigma = 1;
  /// Of the geometric Jensen-Shannon divergence, which at 0 is KL.
  double alpha = 0;

  friend bool operator==(const WeightDivergence&, const WeightDivergence&) = default;
};

double sum_over_weights(const WeightDivergence& divergence, Index n, const double* mu,
                        const double* rho);
double sum_over_weights(const WeightDivergence& divergence, Index n, const float* mu,
                        const float* rho);

/// Writes `upstream` times the gradient of that sum.
void gradient_in_weights(const WeightDivergence& divergence, double upstream, Index n,
                         const double* mu, const double* rho, double* by_mu, double* by_rho);
void gradient_in_weights(const WeightDivergence& divergence, double upstream, Index n,
                         const float* mu, const float* rho, float* by_mu, float* by_rho);

}  // namespace relent::detail::inline losses
