// Closed forms between continuous multivariate families, and between independent joints.
#include <algorithm>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/closed_forms/formulas.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/covariance.hpp"
#include "math/special/gamma_divergences.hpp"

namespace relent::detail::inline closed_forms {
namespace {

/// Half of p's mean less q's, because the whole difference may overflow.
std::vector<double> half_mean_difference(const Model& p, const Model& q) {
  std::vector<double> half(p.dimension());
  std::ranges::transform(p.argument(0).vector(), q.argument(0).vector(), half.begin(),
                         [](double a, double b) { return 0.5 * a - 0.5 * b; });
  return half;
}

std::vector<Change> dirichlet_shapes(const Model& p, const Model& q) {
  std::vector<Change> shapes(p.dimension());
  std::ranges::transform(p.argument(0).vector(), q.argument(0).vector(), shapes.begin(),
                         [](double from, double to) {
                           return Change{from, to};
                         });
  return shapes;
}

/// The sum of `form` over the factors of two independent joints. One infinite term settles the
/// sum, even if others have no closed form.
template <class Form>
std::optional<double> sum_over_factors(const Model& p, const Model& q, const Form& form) {
  const auto p_factors = p.independent_factors();
  const auto q_factors = q.independent_factors();
  if (!std::ranges::equal(p_factors, q_factors, {}, &IndependentFactor::start,
                          &IndependentFactor::start)) {
    return std::nullopt;
  }
  CompensatedSum sum;
  bool complete = true;
  for (std::size_t i = 0; i < p_factors.size(); ++i) {
    const Model& a = *p_factors[i].model;
    const Model& b = *q_factors[i].model;
    const std::optional<double> term = are_identical(a, b) ? 0.0 : form(a, b);
    if (term && std::isinf(*term)) {
      return term;
    }
    complete = complete && term.has_value();
    sum.add(term.value_or(0));
  }
  return complete ? std::optional(sum.value()) : std::nullopt;
}

}  // namespace

std::optional<double> kl_multivariate_normal(const Model& p, const Model& q) {
  return covariance_of(p).kl_to(covariance_of(q), half_mean_difference(p, q));
}

std::optional<double> log_affinity_multivariate_normal(const Model& p, const Model& q,
                                                       double alpha) {
  return covariance_of(p).log_affinity(covariance_of(q), half_mean_difference(p, q), alpha);
}

std::optional<double> tv_multivariate_normal(const Model& p, const Model& q) {
  return covariance_of(p).total_variation(covariance_of(q), half_mean_difference(p, q));
}

std::optional<double> kl_one_dimensional_normal(const Model& p, const Model& q) {
  return kl_normal(first_normal_marginal(p), q);
}

std::optional<double> log_affinity_one_dimensional_normal(const Model& p, const Model& q,
                                                          double alpha) {
  return log_affinity_normal(first_normal_marginal(p), q, alpha);
}

std::optional<double> tv_one_dimensional_normal(const Model& p, const Model& q) {
  return tv_normal(first_normal_marginal(p), q);
}

std::optional<double> kl_dirichlet(const Model& p, const Model& q) {
  return dirichlet_kl(dirichlet_shapes(p, q));
}

std::optional<double> log_affinity_dirichlet(const Model& p, const Model& q, double alpha) {
  return dirichlet_log_affinity(dirichlet_shapes(p, q), alpha);
}

std::optional<double> kl_joint(const Model& p, const Model& q) {
  return sum_over_factors(p, q, closed_form_kl);
}

std::optional<double> log_affinity_joint(const Model& p, const Model& q, double alpha) {
  return sum_over_factors(
      p, q, [=](const Model& a, const Model& b) { return closed_form_log_affinity(a, b, alpha); });
}

}  // namespace relent::detail::inline closed_forms
