// The table of closed forms, by the families of p and q.
#include "distributions/closed_forms/closed_forms.hpp"

#include "distributions/closed_forms/formulas.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/families/families.hpp"

namespace relent::detail::inline closed_forms {
namespace {

struct Row {
  const Family* p = nullptr;
  const Family* q = nullptr;
  PairFormula* kl = nullptr;
  AlphaFormula* log_affinity = nullptr;
  PairFormula* total_variation = nullptr;
};

/// Gives a row with no formulas for a pair that is not listed.
Row find_row(const Model& p, const Model& q) {
  static const Row table[] = {
      // symmetric.cpp
      {&normal_family(), &normal_family(), kl_normal, log_affinity_normal, tv_normal},
      {&laplace_family(), &laplace_family(), kl_laplace, log_affinity_laplace, tv_laplace},
      {&logistic_family(), &logistic_family(), kl_logistic, log_affinity_logistic},
      {&cauchy_family(), &cauchy_family(), kl_cauchy, log_affinity_cauchy, tv_cauchy},
      // skewed.cpp
      {&exponential_family(), &exponential_family(), kl_gamma, log_affinity_gamma, tv_exponential},
      {&exponential_family(), &gamma_family(), kl_gamma, log_affinity_gamma},
      {&exponential_family(), &chi_square_family(), kl_gamma, log_affinity_gamma},
      {&gamma_family(), &exponential_family(), kl_gamma, log_affinity_gamma},
      {&gamma_family(), &gamma_family(), kl_gamma, log_affinity_gamma},
      {&gamma_family(), &chi_square_family(), kl_gamma, log_affinity_gamma},
      {&chi_square_family(), &exponential_family(), kl_gamma, log_affinity_gamma},
      {&chi_square_family(), &gamma_family(), kl_gamma, log_affinity_gamma},
      {&chi_square_family(), &chi_square_family(), kl_gamma, log_affinity_gamma},
      {&levy_family(), &levy_family(), kl_powered_gamma, log_affinity_powered_gamma},
      {&maxwell_family(), &maxwell_family(), kl_powered_gamma, log_affinity_powered_gamma},
      {&rayleigh_family(), &rayleigh_family(), kl_powered_gamma, log_affinity_powered_gamma},
      {&lognormal_family(), &lognormal_family(), kl_lognormal, log_affinity_lognormal,
       tv_lognormal},
      {&weibull_family(), &weibull_family(), kl_weibull, log_affinity_weibull},
      {&pareto_family(), &pareto_family(), kl_pareto, log_affinity_pareto},
      {&inverse_gauss_family(), &inverse_gauss_family(), kl_inverse_gauss,
       log_affinity_inverse_gauss},
      {&generalized_extreme_family(), &generalized_extreme_family(), kl_gumbel,
       log_affinity_gumbel},
      // bounded.cpp
      {&uniform_family(), &uniform_family(), kl_uniform, log_affinity_uniform, tv_uniform},
      {&beta_family(), &beta_family(), kl_beta, log_affinity_beta},
      {&truncated_normal_family(), &truncated_normal_family(), kl_truncated_normal,
       log_affinity_truncated_normal},
      // discrete.cpp
      {&poisson_family(), &poisson_family(), kl_poisson, log_affinity_poisson},
      {&binomial_family(), &binomial_family(), kl_binomial, log_affinity_binomial},
      {&categorical_family(), &categorical_family(), kl_categorical, log_affinity_categorical,
       tv_categorical},
      {&multinomial_family(), &multinomial_family(), kl_multinomial, log_affinity_multinomial},
      // multivariate.cpp
      {&multivariate_normal_family(), &multivariate_normal_family(), kl_multivariate_normal,
       log_affinity_multivariate_normal, tv_multivariate_normal},
      {&multivariate_normal_family(), &normal_family(), kl_one_dimensional_normal,
       log_affinity_one_dimensional_normal, tv_one_dimensional_normal},
      {&dirichlet_family(), &dirichlet_family(), kl_dirichlet, log_affinity_dirichlet},
      {&joint_independent_family(), &joint_independent_family(), kl_joint, log_affinity_joint},
  };
  for (const Row& row : table) {
    if (p.is_of(*row.p) && q.is_of(*row.q)) {
      return row;
    }
  }
  return {};
}

}  // namespace

std::optional<double> closed_form_kl(const Model& p, const Model& q) {
  const Row row = find_row(p, q);
  return row.kl != nullptr ? row.kl(p, q) : std::nullopt;
}

std::optional<double> closed_form_log_affinity(const Model& p, const Model& q, double alpha) {
  const Row row = find_row(p, q);
  return row.log_affinity != nullptr ? row.log_affinity(p, q, alpha) : std::nullopt;
}

std::optional<double> closed_form_total_variation(const Model& p, const Model& q) {
  const Row row = find_row(p, q);
  return row.total_variation != nullptr ? row.total_variation(p, q) : std::nullopt;
}

}  // namespace relent::detail::inline closed_forms
