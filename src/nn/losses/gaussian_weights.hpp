#pragma once

#include "relent/types.hpp"

// The closed-form divergence of weights from their prior, straight from mu and rho.
namespace relent::detail::inline losses {

/// Selects the divergence and its normal prior.
struct WeightDivergence {
  double prior_mu = 0;
  double prior_sigma = 1;
  double alpha = 0;  ///< The skew of the geometric Jensen-Shannon divergence. 0 gives the KL.

  friend bool operator==(const WeightDivergence&, const WeightDivergence&) = default;
};

/// The sum over `n` weights of the divergence of N(mu, softplus(rho)^2) from the prior.
double weight_divergence_sum(const WeightDivergence& divergence, Index n, const double* mu,
                             const double* rho);
/// The sum over `n` float weights of the divergence of N(mu, softplus(rho)^2) from the prior.
double weight_divergence_sum(const WeightDivergence& divergence, Index n, const float* mu,
                             const float* rho);

/// Writes `upstream` times the gradient of `weight_divergence_sum` in mu and rho.
void weight_divergence_gradient(const WeightDivergence& divergence, double upstream, Index n,
                                const double* mu, const double* rho, double* grad_mu,
                                double* grad_rho);
void weight_divergence_gradient(const WeightDivergence& divergence, double upstream, Index n,
                                const float* mu, const float* rho, float* grad_mu, float* grad_rho);

}  // namespace relent::detail::inline losses
