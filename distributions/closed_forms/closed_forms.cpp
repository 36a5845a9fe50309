// The table of closed forms, by the families of p and q.
#include "distributions/closed_forms/closed_forms.hpp"

#include "distributions/closed_forms/formulas.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "distributions/families/families.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"
#include "relent/continuous.hpp"
#include "relent/multivariate.hpp"

namespace relent::detail::inline closed_forms {
namespace {

using Condition = bool(const Model& p, const Model& q);

bool always(const Model& /*p*/, const Model& /*q*/) { return true; }
bool same_loc(const Model& p, const Model& q) { return loc_of(p) == loc_of(q); }
bool same_scale(const Model& p, const Model& q) { return scale_of(p) == scale_of(q); }
bool same_loc_and_scale(const Model& p, const Model& q) {
  return same_loc(p, q) && same_scale(p, q);
}
bool both_gumbel(const Model& p, const Model& q) { return shape_of(p) == 0 && shape_of(q) == 0; }
/// Two half-normals with one edge have the density ratio of the two whole normals.
bool both_halves(const Model& p, const Model& q) {
  const auto is_half = [](const Model& model) {
    return shape_of(model) == 0 && model.argument(1).number() == infinity;
  };
  return is_half(p) && is_half(q) && same_loc(p, q);
}
bool same_count_loc(const Model& p, const Model& q) {
  return p.argument(-1).number() == q.argument(-1).number();
}
bool same_n_and_loc(const Model& p, const Model& q) {
  return shape_of(p) == shape_of(q) && same_count_loc(p, q);
}

struct Row {
  const Family* p = nullptr;
  const Family* q = nullptr;
  Condition* applies = nullptr;
  PairFormula* kl = nullptr;
  AlphaFormula* log_affinity = nullptr;
  PairFormula* total_variation = nullptr;
};

/// Gives a row with no formulas for a pair that is not listed, or that fails its row's condition.
Row find_row(const Model& p, const Model& q) {
  static const Row table[] = {
      // symmetric.cpp
      {&normal_family(), &normal_family(), always, kl_normal, log_affinity_normal, tv_normal},
      {&truncated_normal_family(), &truncated_normal_family(), both_halves, kl_normal,
       log_affinity_normal, tv_normal},
      {&laplace_family(), &laplace_family(), always, kl_laplace, log_affinity_laplace, tv_laplace},
      {&logistic_family(), &logistic_family(), same_scale, kl_logistic, log_affinity_logistic},
      {&cauchy_family(), &cauchy_family(), always, kl_cauchy, log_affinity_cauchy, tv_cauchy},
      // skewed.cpp
      {&exponential_family(), &exponential_family(), always, kl_gamma, log_affinity_gamma,
       tv_exponential},
      {&exponential_family(), &gamma_family(), always, kl_gamma, log_affinity_gamma},
      {&exponential_family(), &chi_square_family(), always, kl_gamma, log_affinity_gamma},
      {&gamma_family(), &exponential_family(), always, kl_gamma, log_affinity_gamma},
      {&gamma_family(), &gamma_family(), always, kl_gamma, log_affinity_gamma},
      {&gamma_family(), &chi_square_family(), always, kl_gamma, log_affinity_gamma},
      {&chi_square_family(), &exponential_family(), always, kl_gamma, log_affinity_gamma},
      {&chi_square_family(), &gamma_family(), always, kl_gamma, log_affinity_gamma},
      {&chi_square_family(), &chi_square_family(), always, kl_gamma, log_affinity_gamma},
      {&levy_family(), &levy_family(), same_loc, kl_powered_gamma, log_affinity_powered_gamma},
      {&maxwell_family(), &maxwell_family(), same_loc, kl_powered_gamma,
       log_affinity_powered_gamma},
      {&rayleigh_family(), &rayleigh_family(), same_loc, kl_powered_gamma,
       log_affinity_powered_gamma},
      {&lognormal_family(), &lognormal_family(), same_loc, kl_lognormal, log_affinity_lognormal,
       tv_lognormal},
      {&weibull_family(), &weibull_family(), same_loc, kl_weibull, log_affinity_weibull},
      {&pareto_family(), &pareto_family(), same_loc, kl_pareto, log_affinity_pareto},
      {&inverse_gauss_family(), &inverse_gauss_family(), same_loc, kl_inverse_gauss,
       log_affinity_inverse_gauss},
      {&generalized_extreme_family(), &generalized_extreme_family(), both_gumbel, kl_gumbel,
       log_affinity_gumbel},
      // bounded.cpp
      {&log_uniform_family(), &log_uniform_family(), always, kl_log_uniform},
      {&uniform_family(), &uniform_family(), always, kl_uniform, log_affinity_uniform, tv_uniform},
      {&beta_family(), &beta_family(), same_loc_and_scale, kl_beta, log_affinity_beta},
      {&truncated_normal_family(), &truncated_normal_family(), same_loc_and_scale,
       kl_truncated_normal, log_affinity_truncated_normal},
      // discrete.cpp
      {&poisson_family(), &poisson_family(), same_count_loc, kl_poisson, log_affinity_poisson},
      {&binomial_family(), &binomial_family(), same_n_and_loc, kl_binomial, log_affinity_binomial},
      {&negative_binomial_family(), &negative_binomial_family(), same_n_and_loc,
       kl_negative_binomial, log_affinity_negative_binomial},
      {&categorical_family(), &categorical_family(), always, kl_categorical,
       log_affinity_categorical, tv_categorical},
      {&multinomial_family(), &multinomial_family(), always, kl_multinomial,
       log_affinity_multinomial},
      // multivariate.cpp
      {&multivariate_normal_family(), &multivariate_normal_family(), always, kl_multivariate_normal,
       log_affinity_multivariate_normal, tv_multivariate_normal},
      {&multivariate_normal_family(), &normal_family(), always, kl_one_dimensional_normal,
       log_affinity_one_dimensional_normal, tv_one_dimensional_normal},
      {&dirichlet_family(), &dirichlet_family(), always, kl_dirichlet, log_affinity_dirichlet},
      {&joint_independent_family(), &joint_independent_family(), always, kl_joint,
       log_affinity_joint},
  };
  for (const Row& row : table) {
    if (p.is_of(*row.p) && q.is_of(*row.q) && row.applies(p, q)) {
      return row;
    }
  }
  return {};
}

/// The normal with the copula of a model, if that is Gaussian or the model is a product.
std::optional<AnyDistribution> latent_normal(const Model& model) {
  if (const CopulaModel* copula = copula_of(model); copula != nullptr && copula->is_elliptical()) {
    const AnyDistribution latent = copula->latent(model.dimension());
    return Access::model(latent).canonical().is_of(multivariate_normal_family())
               ? std::optional(latent)
               : std::nullopt;
  }
  return model.is_product() ? std::optional<AnyDistribution>(
                                  MultivariateNormal(std::vector<double>(model.dimension())))
                            : std::nullopt;
}

/// An independent joint of normals as one multivariate normal, if `other` is such a one.
std::optional<AnyDistribution> joined_normals(const Model& model, const Model& other) {
  if (!model.is_of(joint_independent_family()) || !other.is_of(multivariate_normal_family())) {
    return std::nullopt;
  }
  std::vector<double> means;
  std::vector<double> variances;
  for (Index c = 0; c < model.dimension(); ++c) {
    const SharedModel marginal = model.marginal_of(c);
    if (!marginal || !marginal->is_of(normal_family()) ||
        !std::isnormal(square(scale_of(*marginal)))) {
      return std::nullopt;
    }
    means.push_back(loc_of(*marginal));
    variances.push_back(square(scale_of(*marginal)));
  }
  return MultivariateNormal(means, variances);
}

bool have_same_marginals(const Model& p, const Model& q) {
  for (Index c = 0; c < p.dimension(); ++c) {
    const SharedModel a = p.marginal_of(c);
    const SharedModel b = q.marginal_of(c);
    if (!a || !b || !are_identical(a->canonical(), b->canonical())) {
      return false;
    }
  }
  return true;
}

/// `form(row, p, q)`, after undoing a map that both sides share, which changes no divergence.
template <class Form>
std::optional<double> look_up(const Model& given_p, const Model& given_q, const Form& form) {
  const Model& p = given_p.canonical();
  const Model& q = given_q.canonical();
  const auto instead = [&](const AnyDistribution& a, const AnyDistribution& b) {
    return look_up(Access::model(a), Access::model(b), form);
  };
  if (p.is_of(affine_family()) && q.is_of(affine_family()) && same_loc_and_scale(p, q)) {
    return instead(p.argument(0).distribution(), q.argument(0).distribution());
  }
  if (p.is_of(inverse_gamma_family()) && q.is_of(inverse_gamma_family()) && same_loc(p, q)) {
    // The map is the product of the scales over x - loc.
    return instead(Gamma(shape_of(p), 0, scale_of(q)), Gamma(shape_of(q), 0, scale_of(p)));
  }
  if ((copula_of(p) != nullptr || copula_of(q) != nullptr) && have_same_marginals(p, q)) {
    const std::optional<AnyDistribution> a = latent_normal(p);
    const std::optional<AnyDistribution> b = latent_normal(q);
    return a && b ? instead(*a, *b) : std::nullopt;
  }
  if (const std::optional<AnyDistribution> joined = joined_normals(p, q)) {
    return look_up(Access::model(*joined), q, form);
  }
  if (const std::optional<AnyDistribution> joined = joined_normals(q, p)) {
    return look_up(p, Access::model(*joined), form);
  }
  return form(find_row(p, q), p, q);
}

}  // namespace

std::optional<double> closed_form_kl(const Model& p, const Model& q) {
  return look_up(p, q, [](const Row& row, const Model& a, const Model& b) {
    return row.kl != nullptr ? row.kl(a, b) : std::nullopt;
  });
}

std::optional<double> closed_form_log_affinity(const Model& p, const Model& q, double alpha) {
  return look_up(p, q, [=](const Row& row, const Model& a, const Model& b) {
    return row.log_affinity != nullptr ? row.log_affinity(a, b, alpha) : std::nullopt;
  });
}

std::optional<double> closed_form_total_variation(const Model& p, const Model& q) {
  return look_up(p, q, [](const Row& row, const Model& a, const Model& b) {
    return row.total_variation != nullptr ? row.total_variation(a, b) : std::nullopt;
  });
}

}  // namespace relent::detail::inline closed_forms
