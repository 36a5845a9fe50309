#pragma once

#include "distributions/model/family.hpp"

// The list of built-in families, in alphabetical order. Each NAME has its own file, which defines
// NAME_family().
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

}  // namespace relent::detail::inline families
