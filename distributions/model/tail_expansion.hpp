#pragma once

#include <vector>

namespace relent::detail::inline model {

/// coefficient * exp(log_factor + rate * t) * t^power * log(t)^log_power, which is unbounded as t
/// grows.
struct TailTerm {
  long double coefficient = 0;
  double power = 0;      ///< The exponent of t, the variable that grows without bound.
  double log_power = 0;  ///< The exponent of log(t).
  long double rate = 0;  ///< The rate in the factor exp(rate * t).
  /// The log of a constant factor that `coefficient` cannot hold, such as a high power of a scale.
  long double log_factor = 0;

  /// Multiplies the term by base^exponent, for a positive base.
  void multiply_by_power(long double base, long double exponent);
};

/// The asymptotic expansion of a log density at a point: the sum of these terms, in any order, plus
/// something bounded. Towards an infinite end t is |x|, and towards a finite point it is one over
/// the distance. A density that tends to a positive limit has no terms.
using TailExpansion = std::vector<TailTerm>;

/// Returns exponent * log(t), the log density's term for a density that goes as t^exponent.
inline TailTerm power_law(long double exponent) {
  return {.coefficient = exponent, .log_power = 1};
}

/// Adds weight times `terms` to `sum`.
void add_terms(TailExpansion& sum, const TailExpansion& terms, long double weight);

/// Subtracts the binomial series of ((t - shift) / scale)^power, up to its first 1,024 unbounded
/// terms. Later ones decide nothing: if those cancel in a sum of a few such series, so do the rest.
void subtract_shifted_power(TailExpansion& sum, long double shift, long double scale, double power);

/// The expansion in t of one that is written in (t - shift) / scale, for a positive scale.
TailExpansion substituted(const TailExpansion& terms, long double shift, long double scale);

/// The fastest term of a sum that does not cancel. Its coefficient is 0 if the sum is bounded.
TailTerm leading_term(TailExpansion sum);

}  // namespace relent::detail::inline model
