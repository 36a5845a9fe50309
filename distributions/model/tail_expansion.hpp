#pragma once

#include <vector>

namespace relent::detail::inline model {

/// coefficient * exp(rate * t) * t^power * log(t)^log_power, which is unbounded as t grows.
struct TailTerm {
  /// The constant factor. It is often a power of a scale, which would overflow a double.
  long double coefficient = 0;
  double power = 0;      ///< The exponent of t, the variable that grows without bound.
  double log_power = 0;  ///< The exponent of log(t).
  double rate = 0;       ///< The rate in the factor exp(rate * t).
};

/// The asymptotic expansion of a log density at a point: the sum of these terms, in any order, plus
/// something bounded. Towards an infinite end t is |x|, and towards a finite point it is one over
/// the distance. A density that tends to a positive limit has no terms.
using TailExpansion = std::vector<TailTerm>;

/// Returns exponent * log(t), the log density's term for a density that goes as t^exponent.
inline TailTerm power_law(long double exponent) {
  return {.coefficient = exponent, .log_power = 1};
}

}  // namespace relent::detail::inline model
