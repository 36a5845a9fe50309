// Frank's copula. The kernels take a positive theta, since changing its sign mirrors one
// coordinate.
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

struct FrankTerms {
  /// theta |u - v|
  V gap;
  /// e^(-theta (C(u, v) - min(u, v))), which lies between 1 and 2.
  V ratio;
};

/// `normaliser` is e^-theta - 1.
HWY_INLINE FrankTerms frank_terms(double theta, double normaliser, const VectorTails& u,
                                  const VectorTails& v) {
  const V gap = theta * hn::Abs(select(u.lower > 0.5, u.upper - v.upper, u.lower - v.lower));
  const V sum = mul_add(exp(-gap), expm1(-theta * hn::Min(u.upper, v.upper)),
                        expm1(-theta * hn::Max(u.lower, v.lower)));
  return {gap, sum * (1 / normaliser)};
}

void frank_log_density(Index n, double theta, const MarginalTails& u, const MarginalTails& v,
                       double* out) {
  const double size = std::abs(theta);
  const double normaliser = std::expm1(-size);
  const double constant = std::log(size / -normaliser);
  transform_tails(n, u, v, out, [=](const VectorTails& first, const VectorTails& second) HWY_ATTR {
    const FrankTerms terms =
        frank_terms(size, normaliser, first, theta < 0 ? second.mirrored() : second);
    return mul_add(log(terms.ratio), -2, constant - terms.gap);
  });
}

void frank_cdf(Index n, double theta, const MarginalTails& u, const MarginalTails& v, double* out) {
  const double size = std::abs(theta);
  const double normaliser = std::expm1(-size);
  transform_tails(n, u, v, out, [=](const VectorTails& first, const VectorTails& second) HWY_ATTR {
    const V product = expm1(-size * first.lower) * (expm1(-size * second.lower) / -normaliser);
    const V least = hn::Min(first.lower, second.lower);
    if (theta < 0) {
      return softplus(size * (least - hn::Min(first.upper, second.upper)) + log(product)) / size;
    }
    return select(product < 0.5, log1p(-product) / -size,
                  least - log(frank_terms(size, normaliser, first, second).ratio) / size);
  });
}

/// e^(theta v) = 1 + e^(theta u) w (1 - e^-theta) / (w e^(-theta (1 - u)) + 1 - w)
void frank_conditional_quantile(Index n, double theta, const double* u, const double* w,
                                double* v) {
  const double size = std::abs(theta);
  const double normaliser = std::expm1(-size);
  const auto kernel = [=](V given, V level, Out result) HWY_ATTR {
    const V lower = theta < 0 ? 1 - given : given;
    const V upper = theta < 0 ? given : 1 - given;
    const V factor = -normaliser * level / mul_add(level, exp(-size * upper), 1 - level);
    const V scaled = size < 500 ? log1p(exp(size * lower) * factor)
                                : softplus(mul_add(size, lower, log(factor)));
    result = inside_unit_interval(scaled * (1 / size));
  };
  transform(n, kernel, u, w, into(v));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline copulas
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline copulas {
namespace {

HWY_EXPORT(frank_log_density);
HWY_EXPORT(frank_cdf);
HWY_EXPORT(frank_conditional_quantile);

CopulaKernels frank_kernels() {
  return {HWY_DYNAMIC_DISPATCH(frank_log_density), HWY_DYNAMIC_DISPATCH(frank_cdf),
          HWY_DYNAMIC_DISPATCH(frank_conditional_quantile)};
}

/// 2 (1 - D(theta)) - log(theta / (1 - e^-theta)), where D is Debye's first function.
double frank_entropy(double theta) {
  const double size = std::abs(theta);
  if (size < 0.05) {
    return size * size * (size * size / 4800 - 1.0 / 72);
  }
  const double beyond =
      integrate_half_line([=](double s) { return (size + s) / std::expm1(size + s); });
  return 2 * (1 - (pi * pi / 6 - beyond) / size) - std::log(size / -std::expm1(-size));
}

/// The density is bounded above and below.
double frank_corner_fall(double /*theta*/, double x, double y) { return std::abs(x) + std::abs(y); }

}  // namespace

const CopulaKind& frank_kind() {
  static const CopulaKind kind{
      .family = {.name = "frank", .parameters = {{.name = "theta"}}},
      .make = [](const Arguments& theta) -> Copula { return Frank(theta[0].number()); },
      .kernels = frank_kernels,
      .entropy = frank_entropy,
      .corner_fall = frank_corner_fall,
      .theta_at = [](double x) { return std::sinh(x); },
      .search_from = -CopulaKind::search_to};
  return kind;
}

}  // namespace detail::inline copulas

Frank::Frank(double theta)
    : Copula(std::make_shared<const detail::CopulaModel>(detail::frank_kind(),
                                                         detail::Arguments{theta})) {
  if (!std::isfinite(theta) || theta == 0) {
    detail::refuse_value("frank", "theta", "finite and not 0", theta);
  }
}

}  // namespace relent
#endif
