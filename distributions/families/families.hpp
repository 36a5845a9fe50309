#pragma once

#include <span>

#include "distributions/kernels/covariance.hpp"
#include "distributions/kernels/standard_truncated_normal.hpp"
#include "distributions/model/model.hpp"

// The list of built-in families, in alphabetical order. NAME.cpp defines NAME_family(), but
// chi_square is in gamma.cpp.
// clang-format off
#define RELENT_FAMILIES(X) \
  X(beta) \
  X(binomial) \
  X(categorical) \
  X(cauchy) \
  X(chi_square) \
  X(dirichlet) \
  X(exponential) \
  X(gamma) \
  X(generalized_extreme) \
  X(inverse_gauss) \
  X(laplace) \
  X(levy) \
  X(logistic) \
  X(lognormal) \
  X(maxwell) \
  X(multinomial) \
  X(multivariate_normal) \
  X(normal) \
  X(pareto) \
  X(poisson) \
  X(rayleigh) \
  X(student_t) \
  X(truncated_normal) \
  X(uniform) \
  X(weibull) \
  /* end */
// clang-format on

namespace relent::detail::inline families {

#define RELENT_DECLARE_FAMILY(name) const Family& name##_family();
RELENT_FAMILIES(RELENT_DECLARE_FAMILY)
#undef RELENT_DECLARE_FAMILY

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
