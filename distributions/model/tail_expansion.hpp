#pragma once

#include <vector>

namespace relent::detail::inline model {

/// coefficient * exp(rate * t) * t^power * log(t)^log_power, which is unbounded as t grows.
struct TailTerm {
  /// A long double, because it is often a power of a scale, which would overflow a double.
  long double coefficient = 0;
  double power = 0;
  double log_power = 0;
  double rate = 0;
};

/// The asymptotic expansion of a log density at a point: the sum of these terms, in any order, plus
/// something bounded. Towards an infinite end t is |x|, and towards a finite point it is one over
/// the distance. A density that tends to a positive limit has no terms.
using TailExpansion = std::vector<TailTerm>;

/// The term of a density that goes as t^exponent.
inline TailTerm power_law(long double exponent) {
  return {.coefficient = exponent, .log_power = 1};
}

}  // namespace relent::detail::inline model
