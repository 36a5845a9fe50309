#pragma once

// The two gaps of a convex function f, of which closed forms in exponential families are made:
//   Bregman's, f(to) - f(from) - f'(from) (to - from), for KL;
//   Jensen's, w f(from) + (1 - w) f(to) - f(w from + (1 - w) to), for the log affinity.
// Each keeps its relative accuracy however near `to` is to `from`, and w to 0 or 1.
namespace relent::detail::inline math {

/// Holds any product of a few doubles without overflow, and has digits to spare.
using Wide = long double;

/// A positive number in p and in q, with a difference that is right even if they were rounded.
struct Change {
  Wide from = 0;
  Wide to = 0;
  Wide step = to - from;

  [[nodiscard]] Change reversed() const { return {to, from, -step}; }
  [[nodiscard]] Change raised_to(Wide exponent) const;
  /// log(to / from)
  [[nodiscard]] Wide log_growth() const;
};

/// x.to y.from - x.from y.to
Wide cross_difference(const Change& x, const Change& y);

/// A weighted mean of the ends of a change. The weights add to 1, and one may be negative.
struct Blend {
  Change ends;
  Wide from_weight = 0;
  Wide to_weight = 0;
  /// Must be positive for a Jensen gap.
  Wide mean = 0;
};

Blend blend(const Change& ends, double from_weight);

/// Of -log x.
Wide log_bregman_gap(const Change& x);
Wide log_jensen_gap(const Blend& x);

/// Of x log x - x, which is the part of log Γ(x) that grows with x.
Wide x_log_x_bregman_gap(const Change& x);
Wide x_log_x_jensen_gap(const Blend& x);

/// Of the rest, log Γ(x) - x log x + x, which goes from -log x to -log(x) / 2 as x grows.
Wide gamma_rest_bregman_gap(const Change& x);
Wide gamma_rest_jensen_gap(const Blend& x);

}  // namespace relent::detail::inline math
