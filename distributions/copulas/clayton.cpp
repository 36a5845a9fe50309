// Clayton's copula. With a >= b the two values of -log u, the sum u^-theta + v^-theta - 1 is
// written as e^(theta a) (1 + excess), which neither overflows nor cancels.
#include <algorithm>
#include <cmath>
#include <memory>

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "math/scalar.hpp"

#include <hwy/foreach_target.h>

#include "distributions/copulas/marginal_tails-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline copulas {

HWY_INLINE V clayton_excess(double theta, const VectorTails& u, const VectorTails& v, V a, V b) {
  const V excess = select(b > 0, exp(theta * (b - a)) * -expm1(-theta * b), 0);
  const Mask far = b < MarginalTails::far;
  if (HWY_LIKELY(theta > 0 || !any(far))) {
    return excess;
  }
  // The first factor can make up for a b that has underflowed.
  const V log_b = hn::Min(u.log_minus_log(u.minus_log()), v.log_minus_log(v.minus_log()));
  return select(far, theta * exp(log_b - theta * a), excess);
}

/// Stands in for the log of a depth that rounding hides. Towards theta = -1 most of the mass lies
/// so near the edge, where the depth is distributed as a power of a uniform number. The low digits
/// of u supply that number, so the log densities of draws keep their true distribution.
HWY_INLINE V clayton_hidden_log_depth(double theta, V u) {
  const V turns = u * 1618033.988749895;
  return std::log(least_resolved_depth) - theta / (1 + theta) * log(1 - (turns - hn::Floor(turns)));
}

void clayton_log_density(Index n, double theta, const MarginalTails& u, const MarginalTails& v,
                         double* out) {
  const double constant = std::log1p(theta);
  const double power = 2 + 1 / theta;
  transform_tails(n, u, v, out, [=](const VectorTails& first, const VectorTails& second) HWY_ATTR {
    const auto [a, b] = ordered(first.minus_log(), second.minus_log());
    const V excess = clayton_excess(theta, first, second, a, b);
    V log_depth = log1p(excess);
    if (const Mask hidden = excess < least_resolved_depth - 1; HWY_UNLIKELY(any(hidden))) {
      log_depth = select(hidden, clayton_hidden_log_depth(theta, first.lower), log_depth);
    }
    return select(excess > -1 - least_resolved_depth,
                  constant + theta * (b - a) + (b - power * log_depth), -infinity);
  });
}

void clayton_cdf(Index n, double theta, const MarginalTails& u, const MarginalTails& v,
                 double* out) {
  transform_tails(n, u, v, out, [=](const VectorTails& first, const VectorTails& second) HWY_ATTR {
    const auto [a, b] = ordered(first.minus_log(), second.minus_log());
    const V excess = clayton_excess(theta, first, second, a, b);
    return select(excess > -1, hn::Min(first.lower, second.lower) * exp(log1p(excess) / -theta), 0);
  });
}

/// v^-theta = 1 + u^-theta (w^(-theta / (1 + theta)) - 1)
void clayton_conditional_quantile(Index n, double theta, const double* u, const double* w,
                                  double* v) {
  const double power = -theta / (1 + theta);
  const double inverse = 1 / theta;
  const auto kernel = [=](V given, V level, Out result) HWY_ATTR {
    const V a = -log(given);
    const V factor = expm1(power * log(level));
    if (theta < 1) {
      result = inside_unit_interval(exp(-inverse * log1p(exp(theta * a) * factor)));
      return;
    }
    const V leading = mul_add(log(factor), inverse, a);
    const V rest = inverse * softplus(-theta * hn::Abs(leading));
    result = inside_unit_interval(exp(-(select(leading > 0, leading, 0) + rest)));
  };
  transform(n, kernel, u, w, into(v));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline copulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline copulas {
namespace {

HWY_EXPORT(clayton_log_density);
HWY_EXPORT(clayton_cdf);
HWY_EXPORT(clayton_conditional_quantile);

CopulaKernels clayton_kernels() {
  return {HWY_DYNAMIC_DISPATCH(clayton_log_density), HWY_DYNAMIC_DISPATCH(clayton_cdf),
          HWY_DYNAMIC_DISPATCH(clayton_conditional_quantile)};
}

/// theta / (1 + theta) - log(1 + theta)
double clayton_entropy(double theta) { return -expm1mx(-std::log1p(theta)); }

double clayton_corner_fall(double theta, double x, double y) {
  const auto [low, high] = std::minmax(x, y);
  if (low >= 0) {
    return x + y;
  }
  if (theta < 0 && high < theta * low) {
    return infinity;
  }
  return high < 0 ? theta * (high - low) - low : high - (1 + theta) * low;
}

}  // namespace

const CopulaKind& clayton_kind() {
  static const CopulaKind kind{
      .family = {.name = "clayton", .parameters = {{.name = "theta"}}},
      .make = [](const Arguments& theta) -> Copula { return Clayton(theta[0].number()); },
      .kernels = clayton_kernels,
      .entropy = clayton_entropy,
      .corner_fall = clayton_corner_fall,
      .theta_at = [](double x) { return std::expm1(x); },
      // Below theta = -1/2 the density is infinite along the edge of its support.
      .search_from = -log_two,
      .has_hole_if_negative = true};
  return kind;
}

}  // namespace detail::inline copulas

Clayton::Clayton(double theta)
    : Copula(std::make_shared<const detail::CopulaModel>(detail::clayton_kind(),
                                                         detail::Arguments{theta})) {
  if (!std::isfinite(theta) || theta <= -1 || theta == 0) {
    detail::refuse_value("clayton", "theta", "finite, above -1 and not 0", theta);
  }
}

}  // namespace relent
#endif
