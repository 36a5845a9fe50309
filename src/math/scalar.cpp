#include "math/scalar.hpp"

#include <algorithm>
#include <cmath>

#include "math/constants.hpp"

namespace relent::detail::inline math {

double log_of_ratio(double a, double b) {
  const double ratio = a / b;
  if (ratio > 0.5 && ratio < 2) {
    return std::log1p((a - b) / b);
  }
  return std::isnormal(ratio) ? std::log(ratio) : std::log(a) - std::log(b);
}

double log_add_exp(double a, double b) {
  const auto [lesser, greater] = std::minmax(a, b);
  return std::isfinite(lesser) ? greater + std::log1p(std::exp(lesser - greater)) : greater;
}

double log1mexp(double x) { return x > -0.7 ? std::log(-std::expm1(x)) : std::log1p(-std::exp(x)); }

double expm1mx(double x) {
  if (!(std::abs(x) < 0.5)) {
    return x == infinity ? x : std::expm1(x) - x;
  }
  // Taylor's series, whose next term is below 1e-19 of the sum.
  double nested = 1;
  for (int k = 17; k > 2; --k) {
    nested = 1 + nested * x / k;
  }
  return 0.5 * x * x * nested;
}

double jensen_gap(double w, double x) {
  if (w > 0.5) {
    return jensen_gap(1 - w, -x);
  }
  const auto log_or_minus_infinity = [](double excess) {
    return excess <= -1 ? -infinity : std::log1p(excess);
  };
  if (std::abs((1 - w) * x) < 1) {
    return log_or_minus_infinity((1 - w) * expm1mx(-w * x) + w * expm1mx((1 - w) * x));
  }
  if (x > 700 && w > 0) {
    return (1 - w) * x + std::log(w + (1 - w) * std::exp(-x));
  }
  return w == 0 ? 0 : log_or_minus_infinity(w * std::expm1(x)) - w * x;
}

}  // namespace relent::detail::inline math
