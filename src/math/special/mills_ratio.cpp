#include "math/special/mills_ratio.hpp"

#include <algorithm>
#include <cmath>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/special/tail_numerics.hpp"

namespace relent::detail::inline special {
namespace {

constexpr double fraction_start = 3;

/// 1 / R(x) - x, by Laplace's continued fraction.
double hazard_excess(double x) {
  double rest = 0;
  for (int k = 12 + static_cast<int>(500 / (x * x)); k > 0; --k) {
    rest = k / (x + rest);
  }
  return rest;
}

}  // namespace

double mills_ratio(double x) {
  return x < fraction_start ? normal_cdf(-x) * std::exp(x * x / 2 + log_sqrt_two_pi)
                            : 1 / (x + hazard_excess(x));
}

double log_mills_difference(double x, double width) {
  const double reach = std::max(x, 1.0);
  if (width > reach / 4) {
    return std::log(mills_ratio(x) - mills_ratio(x + width));
  }
  // -R' = 1 - x R, which falls like 1 / x^2.
  const auto scaled_descent = [=](double share) {
    const double at = x + share * width;
    if (at < fraction_start) {
      return (1 - at * mills_ratio(at)) * reach * reach;
    }
    const double excess = hazard_excess(at);
    return excess * reach * (reach / (at + excess));
  };
  return std::log(gauss_legendre(scaled_descent, 0, 1)) + std::log(width) - 2 * std::log(reach);
}

double scaled_normal_mass(double x, double width) {
  const auto fall = [x](double step) { return step * (x + step / 2); };
  if (fall(width) > 1) {
    return mills_ratio(x) - std::exp(-fall(width)) * mills_ratio(x + width);
  }
  return width * gauss_legendre([&](double share) { return std::exp(-fall(share * width)); }, 0, 1);
}

}  // namespace relent::detail::inline special
