#pragma once

#include "relent/types.hpp"

// The closed-form divergence of weights from their prior, straight from mu and rho.
namespace relent::detail::inline losses {

/// Selects the divergence and its normal prior.
struct WeightDivergence {
  double prior_mu = 0;
  double prior_sigma = 1;
  /// The skew of the geometric Jensen-Shannon divergence. At 0 it is the KL.
  double alpha = 0;

  friend bool operator==(const WeightDivergence&, const WeightDivergence&) = default;
};

double weight_divergence_sum(const WeightDivergence& divergence, Index n, const double* mu,
                             const double* rho);
double weight_divergence_sum(const WeightDivergence& divergence, Index n, const float* mu,
                             const float* rho);

/// Writes `upstream` times the gradient of that sum.
void weight_divergence_gradient(const WeightDivergence& divergence, double upstream, Index n,
                                const double* mu, const double* rho, double* grad_mu,
                                double* grad_rho);
void weight_divergence_gradient(const WeightDivergence& divergence, double upstream, Index n,
                                const float* mu, const float* rho, float* grad_mu, float* grad_rho);

}  // namespace relent::detail::inline losses
