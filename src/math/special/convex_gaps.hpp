#pragma once

#include "math/scalar.hpp"

// The two gaps of a convex function f, of which closed forms in exponential families are made:
//   Bregman's, f(to) - f(from) - f'(from) (to - from), for KL;
//   Jensen's, w f(from) + (1 - w) f(to) - f(w from + (1 - w) to), for the log affinity.
// Each keeps its relative accuracy however near `to` is to `from`, and w to 0 or 1.
namespace relent::detail::inline special {

/// A positive parameter's value in p (`from`) and in q (`to`). `step` is their difference, which
/// stays accurate even if the two were rounded.
struct Change {
  Wide from = 0;  ///< The value in p.
  Wide to = 0;    ///< The value in q.
  Wide step = to - from;

  [[nodiscard]] Change reversed() const { return {to, from, -step}; }
  [[nodiscard]] Change raised_to(Wide exponent) const;  ///< From from^exponent to to^exponent.
  [[nodiscard]] Wide log_growth() const;                ///< log(to / from)
};

Wide cross_difference(const Change& x, const Change& y);  ///< x.to y.from - x.from y.to

/// from_weight * ends.from + to_weight * ends.to. The weights add to 1, and one may be negative.
struct WeightedMean {
  Change ends;  ///< The two values that are averaged.
  Wide from_weight = 0;
  Wide to_weight = 0;
  Wide mean = 0;  ///< The weighted mean, which must be positive for a Jensen gap.
};

WeightedMean weighted_mean(const Change& ends, double from_weight);

/// The Bregman divergence of f(x) = -log x.
Wide log_bregman_gap(const Change& x);
Wide log_jensen_gap(const WeightedMean& x);  ///< The gap in Jensen's inequality for f(x) = -log x.

/// The Bregman divergence of f(x) = x log x - x, the part of log Γ(x) that grows with x.
Wide x_log_x_bregman_gap(const Change& x);
Wide x_log_x_jensen_gap(const WeightedMean& x);  ///< The Jensen gap of f(x) = x log x - x.

/// The Bregman divergence of log Γ(x) - x log x + x, which goes from -log x to -log(x) / 2.
Wide remainder_bregman_gap(const Change& x);
Wide remainder_jensen_gap(const WeightedMean& x);  ///< The Jensen gap of log Γ(x) - x log x + x.

}  // namespace relent::detail::inline special
