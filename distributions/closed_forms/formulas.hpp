#pragma once

#include <optional>

#include "distributions/model/model.hpp"
#include "math/scalar.hpp"
#include "math/special/convex_gaps.hpp"

namespace relent::detail::inline closed_forms {

/// A closed-form divergence of p from q. It may assume the families and the condition of its row in
/// closed_forms.cpp, and returns nothing for other parameters that it does not cover.
using PairFormula = std::optional<double>(const Model& p, const Model& q);
/// A closed form of the log affinity, log ∫ p^alpha q^(1 - alpha), or nothing if none applies.
using AlphaFormula = std::optional<double>(const Model& p, const Model& q, double alpha);

PairFormula kl_normal, kl_laplace, kl_logistic, kl_cauchy, kl_gamma, kl_powered_gamma, kl_lognormal,
    kl_weibull, kl_pareto, kl_inverse_gauss, kl_gumbel, kl_uniform, kl_log_uniform, kl_beta,
    kl_truncated_normal, kl_poisson, kl_binomial, kl_negative_binomial, kl_categorical,
    kl_multinomial, kl_multivariate_normal, kl_one_dimensional_normal, kl_dirichlet, kl_joint;
AlphaFormula log_affinity_normal, log_affinity_laplace, log_affinity_logistic, log_affinity_cauchy,
    log_affinity_gamma, log_affinity_powered_gamma, log_affinity_lognormal, log_affinity_weibull,
    log_affinity_pareto, log_affinity_inverse_gauss, log_affinity_gumbel, log_affinity_uniform,
    log_affinity_beta, log_affinity_truncated_normal, log_affinity_poisson, log_affinity_binomial,
    log_affinity_negative_binomial, log_affinity_categorical, log_affinity_multinomial,
    log_affinity_multivariate_normal, log_affinity_one_dimensional_normal, log_affinity_dirichlet,
    log_affinity_joint;
/// Total variation distances between two distributions of the named family.
PairFormula tv_normal, tv_laplace, tv_cauchy, tv_lognormal, tv_uniform, tv_categorical,
    tv_multivariate_normal, tv_one_dimensional_normal, tv_exponential;

/// A parameter that comes before loc, such as a gamma's a or a binomial's n.
inline double shape_of(const Model& model, Index position = 0) {
  return model.argument(position).number();
}

/// The loc of a model whose last two parameters are loc and scale.
inline double loc_of(const Model& model) { return model.argument(-2).number(); }
inline double scale_of(const Model& model) { return model.argument(-1).number(); }
inline Wide loc_shift(const Model& p, const Model& q) { return Wide{loc_of(q)} - loc_of(p); }
/// The scales of two location-scale models, as a change from p's to q's.
inline Change scale_change(const Model& p, const Model& q) { return {scale_of(p), scale_of(q)}; }
inline double log_scale_ratio(const Model& p, const Model& q) {
  return log_of_ratio(scale_of(p), scale_of(q));
}

}  // namespace relent::detail::inline closed_forms
