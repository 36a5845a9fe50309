// Gumbel's copula. With a >= b the two values of -log u, it is e^-A for the norm
// A = (a^theta + b^theta)^(1/theta), which is written as a e^y.
#include <algorithm>
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "math/half_line.hpp"

#include <hwy/foreach_target.h>

#include "distributions/copulas/ranks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline copulas {

void gumbel_log_density(Index n, double theta, const Ranks& u, const Ranks& v, double* out) {
  if (theta == 1) {
    std::fill_n(out, n, 0.0);
    return;
  }
  const double inverse = 1 / theta;
  transform_ranks(n, u, v, out, [=](const Rank& first, const Rank& second) HWY_ATTR {
    const V first_depth = first.depth();
    const V second_depth = second.depth();
    const auto [a, b] = ordered(first_depth, second_depth);
    const auto [log_a, log_b] =
        ordered(first.log_depth(first_depth), second.log_depth(second_depth));
    const V y = inverse * softplus(theta * (log_b - log_a));
    const V rise = a * expm1(y);
    return (b - rise) + (theta - 1) * (log_b - log_a - 2 * y) +
           (log(a + rise + (theta - 1)) - log_a - y);
  });
}

void gumbel_cdf(Index n, double theta, const Ranks& u, const Ranks& v, double* out) {
  transform_ranks(n, u, v, out, [=](const Rank& first, const Rank& second) HWY_ATTR {
    const auto [a, b] = ordered(first.depth(), second.depth());
    const V rise = a * expm1(softplus(theta * log(b / a)) / theta);
    return hn::Min(first.lower, second.lower) * select(rise > 0, exp(-rise), 1);
  });
}

/// Solves a (e^y - 1) + slope y = target by Halley's method, from an upper bound.
HWY_INLINE V gumbel_log_stretch(V a, double slope, V target) {
  constexpr int most_steps = 20;
  V y = hn::Min(log1p(target / a), target / (a + slope));
  Mask moving = y > 0;
  for (int i = 0; i < most_steps && any(moving); ++i) {
    const V rise = a * expm1(y);
    const V error = mul_add(slope, y, rise - target);
    const V derivative = rise + a + slope;
    const V step = error * derivative / (derivative * derivative - 0.5 * error * (rise + a));
    y = select(moving, y - step, y);
    // What is left after a step is about its cube.
    moving = hn::And(moving, hn::Abs(step) > 1e-5 * hn::Min(y, splat(1)));
  }
  return y;
}

void gumbel_conditional_quantile(Index n, double theta, const double* u, const double* w,
                                 double* v) {
  // Past this v is u to the last bit, and the solver's squares would overflow.
  const double bounded = std::min(theta, 1e100);
  const double inverse = 1 / bounded;
  const auto kernel = [=](V given, V level, Out result) HWY_ATTR {
    const V a = -log(given);
    const V y = gumbel_log_stretch(a, bounded - 1, -log(level));
    result = inside_unit_interval(exp(-a * exp(mul_add(log(-expm1(-bounded * y)), inverse, y))));
  };
  transform(n, kernel, u, w, into(v));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline copulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline copulas {
namespace {

HWY_EXPORT(gumbel_log_density);
HWY_EXPORT(gumbel_cdf);
HWY_EXPORT(gumbel_conditional_quantile);

class GumbelModel final : public CopulaModel {
 public:
  explicit GumbelModel(double theta) : CopulaModel(gumbel_kind(), theta) {}

  void log_density(Index n, const Ranks& u, const Ranks& v, double* out) const override {
    HWY_DYNAMIC_DISPATCH(gumbel_log_density)(n, theta(), u, v, out);
  }

  void cdf(Index n, const Ranks& u, const Ranks& v, double* out) const override {
    HWY_DYNAMIC_DISPATCH(gumbel_cdf)(n, theta(), u, v, out);
  }

  void conditional_quantile(Index n, const double* u, const double* w, double* v) const override {
    HWY_DYNAMIC_DISPATCH(gumbel_conditional_quantile)(n, theta(), u, w, v);
  }

  /// (a / A)^theta is uniform, and A has the density e^-A (A + theta - 1) / theta.
  [[nodiscard]] double entropy() const override {
    const double excess = theta() - 1;
    return excess / theta() - integrate_half_line([&](double norm) {
             return std::exp(-norm) * ((norm + excess) / theta()) *
                    (std::log(norm + excess) - std::log(norm));
           });
  }
};

}  // namespace

const CopulaKind& gumbel_kind() {
  static const CopulaKind kind{.family = {.name = "gumbel", .parameters = {{.name = "theta"}}},
                               .make = [](double theta) -> Copula { return Gumbel(theta); },
                               .theta_at = [](double x) { return std::exp(x); },
                               .search_from = 0,
                               .may_end_at_start = true};
  return kind;
}

}  // namespace detail::inline copulas

Gumbel::Gumbel(double theta) : Copula(std::make_shared<const detail::GumbelModel>(theta)) {
  if (!std::isfinite(theta) || theta < 1) {
    detail::refuse_value("gumbel", "theta", "finite and at least 1", theta);
  }
}

}  // namespace relent
#endif
