// Gumbel's copula. With a >= b the two values of -log u, it is e^-A for the norm
// A = (a^theta + b^theta)^(1/theta), which is written as a e^y.
#include <algorithm>
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "math/half_line.hpp"

#include <hwy/foreach_target.h>

#include "distributions/copulas/marginal_tails-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline copulas {

void gumbel_log_density(Index n, double theta, const MarginalTails& u, const MarginalTails& v,
                        double* out) {
  if (theta == 1) {
    std::fill_n(out, n, 0.0);
    return;
  }
  const double inverse = 1 / theta;
  transform_tails(n, u, v, out, [=](const VectorTails& first, const VectorTails& second) HWY_ATTR {
    const V first_minus_log = first.minus_log();
    const V second_minus_log = second.minus_log();
    const auto [a, b] = ordered(first_minus_log, second_minus_log);
    const auto [log_a, log_b] =
        ordered(first.log_minus_log(first_minus_log), second.log_minus_log(second_minus_log));
    const V y = inverse * softplus(theta * (log_b - log_a));
    const V rise = a * expm1(y);
    return (b - rise) + (theta - 1) * (log_b - log_a - 2 * y) +
           (log(a + rise + (theta - 1)) - log_a - y);
  });
}

void gumbel_cdf(Index n, double theta, const MarginalTails& u, const MarginalTails& v,
                double* out) {
  transform_tails(n, u, v, out, [=](const VectorTails& first, const VectorTails& second) HWY_ATTR {
    const auto [a, b] = ordered(first.minus_log(), second.minus_log());
    const V rise = a * expm1(softplus(theta * log(b / a)) / theta);
    return hn::Min(first.lower, second.lower) * select(rise > 0, exp(-rise), 1);
  });
}

/// Solves a (e^y - 1) + slope y = target by Halley's method, from an upper bound.
HWY_INLINE V gumbel_solve_y(V a, double slope, V target) {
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
    const V y = gumbel_solve_y(a, bounded - 1, -log(level));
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

CopulaKernels gumbel_kernels() {
  return {HWY_DYNAMIC_DISPATCH(gumbel_log_density), HWY_DYNAMIC_DISPATCH(gumbel_cdf),
          HWY_DYNAMIC_DISPATCH(gumbel_conditional_quantile)};
}

/// (a / A)^theta is uniform, and A has the density e^-A (A + theta - 1) / theta.
double gumbel_entropy(double theta) {
  const double excess = theta - 1;
  return excess / theta - integrate_half_line([&](double norm) {
           return std::exp(-norm) * ((norm + excess) / theta) *
                  (std::log(norm + excess) - std::log(norm));
         });
}

double gumbel_corner_fall(double theta, double x, double y) {
  const auto [low, high] = std::minmax(x, y);
  if (high < 0) {
    return -low * std::pow(1 + std::pow(high / low, theta), 1 / theta);
  }
  return low < 0 || theta == 1 ? theta * high + std::abs(low) : high + (theta - 1) * (high - low);
}

}  // namespace

const CopulaKind& gumbel_kind() {
  static const CopulaKind kind{
      .family = {.name = "gumbel", .parameters = {{.name = "theta"}}},
      .make = [](const Arguments& theta) -> Copula { return Gumbel(theta[0].number()); },
      .kernels = gumbel_kernels,
      .entropy = gumbel_entropy,
      .corner_fall = gumbel_corner_fall,
      .theta_at = [](double x) { return std::exp(x); },
      .search_from = 0,
      .may_end_at_start = true};
  return kind;
}

}  // namespace detail::inline copulas

Gumbel::Gumbel(double theta)
    : Copula(std::make_shared<const detail::CopulaModel>(detail::gumbel_kind(),
                                                         detail::Arguments{theta})) {
  if (!std::isfinite(theta) || theta < 1) {
    detail::refuse_value("gumbel", "theta", "finite and at least 1", theta);
  }
}

}  // namespace relent
#endif
