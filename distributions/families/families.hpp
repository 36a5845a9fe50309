#pragma once

#include <span>

#include "distributions/kernels/covariance.hpp"
#include "distributions/kernels/standard_truncated_normal.hpp"
#include "distributions/model/model.hpp"

// The list of built-in families, in alphabetical order. NAME.cpp defines NAME_family(), but
// chi_square is in gamma.cpp, and special_cases.cpp has those that are other families renamed.
// clang-format off
#define RELENT_FAMILIES(X) \
  X(bernoulli) \
  X(beta) \
  X(binomial) \
  X(categorical) \
  X(cauchy) \
  X(chi_square) \
  X(dirichlet) \
  X(exponential) \
  X(gamma) \
  X(generalized_extreme) \
  X(generalized_pareto) \
  X(geometric) \
  X(gumbel_l) \
  X(gumbel_r) \
  X(half_normal) \
  X(inverse_gamma) \
  X(inverse_gauss) \
  X(laplace) \
  X(levy) \
  X(log_uniform) \
  X(logistic) \
  X(lognormal) \
  X(maxwell) \
  X(multinomial) \
  X(multivariate_normal) \
  X(multivariate_t) \
  X(negative_binomial) \
  X(normal) \
  X(pareto) \
  X(poisson) \
  X(rayleigh) \
  X(skew_normal) \
  X(student_t) \
  X(triangular) \
  X(truncated_normal) \
  X(uniform) \
  X(weibull) \
  /* end */
// clang-format on

namespace relent::detail::inline families {

#define RELENT_DECLARE_FAMILY(name) const Family& name##_family();
RELENT_FAMILIES(RELENT_DECLARE_FAMILY)
#undef RELENT_DECLARE_FAMILY

/// The member of a family, with loc and scale as its last arguments, that is `standard` at 0 and 1.
SharedModel shifted_and_scaled(const Family& family, Arguments arguments,
                               const AnyDistribution& standard);

/// Returns the length of a multivariate family's mean or loc, after checking its numbers.
Index checked_centre(const Family& family, const std::vector<double>& centre);
/// The list that a mean or a loc stands for. A number is repeated to the size of `matrix`.
std::vector<double> centre_for(const ParameterValue& centre, const ParameterValue& matrix);

/// The probabilities of a model that must be categorical, rescaled to sum to 1.
std::span<const double> categorical_probabilities(const Model& model);
/// The probabilities of a model that must be multinomial, rescaled to sum to 1.
std::span<const double> multinomial_probabilities(const Model& model);
/// The covariance of a model that must be a multivariate normal.
const Covariance& covariance_of(const Model& model);
/// The normal distribution of the first coordinate of a model that must be a multivariate normal.
const Model& first_normal_marginal(const Model& model);
/// A truncated normal model at loc 0 and scale 1, reflected if need be so `end` is its lower end.
const StandardTruncatedNormal& truncated_normal_slice(const Model& model, Tail end);

}  // namespace relent::detail::inline families
