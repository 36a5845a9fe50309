#include "math/special/functions.hpp"

#include <algorithm>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <cmath>

#include "math/constants.hpp"
#include "math/special/boost_policy.hpp"
#include "math/special/stirling_series.hpp"

namespace relent::detail::inline special {
namespace {

// From here on the first term left out of Stirling's series is below 2e-18.
constexpr double stirling_start = 10;

}  // namespace

double log_gamma(double a) {
  return a < epsilon ? -std::log(a) : boost::math::lgamma(a, QuietPolicy());
}

double log_gamma_one_plus(double a) {
  return a < 0.5 ? std::log1p(boost::math::tgamma1pm1(a, QuietPolicy())) : log_gamma(1 + a);
}

double stirling_error(double a) {
  if (a < stirling_start) {
    return log_gamma(a) - (a - 0.5) * std::log(a) + a - log_sqrt_two_pi;
  }
  double sum = 0;
  double power = 1 / a;
  for (const double coefficient : stirling_series) {
    sum += coefficient * power;
    power /= a * a;
  }
  return sum;
}

double scaled_digamma_gap(double a) {
  if (a < stirling_start) {
    return 1 + a * (std::log(a) - boost::math::digamma(1 + a, QuietPolicy()));
  }
  double sum = 0;
  double power = 1 / a;
  double order = 1;
  for (const double coefficient : stirling_series) {
    sum += order * coefficient * power;
    power /= a * a;
    order += 2;
  }
  return 0.5 + sum;
}

double log_scaled_pochhammer(double b, double a) {
  // Γ(b + 1) = b Γ(b) moves b to where Stirling's series holds.
  double sum = 0;
  double moved = b;
  for (; moved < stirling_start; moved += 1) {
    sum -= std::isinf(a / moved) ? std::log(a) - std::log(moved) : std::log1p(a / moved);
  }
  sum += a * (std::log(moved) - std::log(b));
  const double growth = std::log1p(a / moved);
  sum += moved * log1pmx(a / moved) + (a - 0.5) * growth;
  double power = 1 / moved;
  double order = 1;
  for (const double coefficient : stirling_series) {
    sum += coefficient * power * std::expm1(-order * growth);
    power /= moved * moved;
    order += 2;
  }
  return sum;
}

double log_beta(double a, double b) {
  const double least = std::min(a, b);
  const double most = std::max(a, b);
  if (most < stirling_start) {
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
  }
  return log_gamma(least) - least * std::log(most) - log_scaled_pochhammer(most, least);
}

double log1pmx(double x) {
  // Boost's series is slow further out, where little cancels.
  return std::abs(x) < 0.25 ? boost::math::log1pmx(x, QuietPolicy()) : std::log1p(x) - x;
}

}  // namespace relent::detail::inline special
