#include "math/special/convex_gaps.hpp"

#include <cmath>

#include "math/special/stirling_series.hpp"

namespace relent::detail::inline special {
namespace {

// From here on the first term left out of Stirling's series is below 1e-21.
constexpr Wide wide_stirling_start = 16;

bool is_small(const Change& x) { return std::abs(x.step) < x.from / 2; }

/// e^x - 1 - x, as `expm1mx` but to the precision of Wide.
Wide exp_gap(Wide x) {
  if (std::abs(x) >= 0.5L) {
    return std::expm1(x) - x;
  }
  Wide nested = 1;
  for (int k = 18; k > 2; --k) {
    nested = 1 + nested * x / k;
  }
  return x * x * nested / 2;
}

/// a b - c d, by Kahan's method.
Wide difference_of_products(Wide a, Wide b, Wide c, Wide d) {
  const Wide product = c * d;
  return std::fma(a, b, -product) - std::fma(c, d, -product);
}

Wide x_log_x(Wide x) { return x * std::log(x) - x; }

/// How many times Γ(x + 1) = x Γ(x) must be applied before Stirling's series holds.
int steps_to_stirling(Wide x) {
  return x < wide_stirling_start ? static_cast<int>(std::ceil(wide_stirling_start - x)) : 0;
}

struct Tangent {
  Wide value = 0;
  Wide slope = 0;
};

/// log Γ(x) - x log x + x and its slope, without the constant log √(2π), which cancels in a gap.
Tangent log_gamma_remainder(Wide x) {
  const int steps = steps_to_stirling(x);
  const Wide moved = x + steps;
  Tangent rest{x_log_x(moved) - x_log_x(x), std::log(moved / x)};
  for (int k = 0; k < steps; ++k) {
    rest.value -= std::log(x + k);
    rest.slope -= 1 / (x + k);
  }
  rest.value -= std::log(moved) / 2;
  rest.slope -= 0.5L / moved;
  Wide power = 1 / moved;
  Wide order = 1;
  for (const double coefficient : stirling_series) {
    rest.value += coefficient * power;
    rest.slope -= order * coefficient * power / moved;
    power /= moved * moved;
    order += 2;
  }
  return rest;
}

/// Takes the tangent at the end of greater weight, so that the two Bregman gaps are of one sign or
/// of unlike size. That fails only if the mean is far above that end, where plain values serve.
Wide jensen_gap_of(const WeightedMean& x, Wide (*value)(Wide), Wide (*bregman_gap)(const Change&)) {
  const bool from_is_heavier = x.from_weight > x.to_weight;
  const Change ends = from_is_heavier ? x.ends : x.ends.reversed();
  const Wide weight = from_is_heavier ? x.to_weight : x.from_weight;
  if (weight > 0 && x.mean > 2 * ends.from) {
    return weight * value(ends.to) + (1 - weight) * value(ends.from) - value(x.mean);
  }
  return weight * bregman_gap(ends) - bregman_gap({ends.from, x.mean, weight * ends.step});
}

}  // namespace

Wide Change::log_growth() const {
  return is_small(*this) ? std::log1p(step / from) : std::log(to / from);
}

Change Change::raised_to(Wide exponent) const {
  const Wide start = std::pow(from, exponent);
  return {start, std::pow(to, exponent), start * std::expm1(exponent * log_growth())};
}

Wide cross_difference(const Change& x, const Change& y) {
  return is_small(x) && is_small(y) ? difference_of_products(x.step, y.from, x.from, y.step)
                                    : difference_of_products(x.to, y.from, x.from, y.to);
}

WeightedMean weighted_mean(const Change& ends, double from_weight) {
  const Wide to_weight = 1.0L - from_weight;
  return {ends, from_weight, to_weight,
          from_weight > to_weight ? std::fma(to_weight, ends.step, ends.from)
                                  : std::fma(-Wide{from_weight}, ends.step, ends.to)};
}

Wide log_bregman_gap(const Change& x) {
  return is_small(x) ? exp_gap(x.log_growth()) : x.step / x.from - x.log_growth();
}

Wide log_jensen_gap(const WeightedMean& x) {
  return jensen_gap_of(
      x, [](Wide at) { return -std::log(at); }, log_bregman_gap);
}

Wide x_log_x_bregman_gap(const Change& x) { return x.to * log_bregman_gap(x.reversed()); }

Wide x_log_x_jensen_gap(const WeightedMean& x) {
  return jensen_gap_of(x, x_log_x, x_log_x_bregman_gap);
}

// For a small change it is the sum of the gaps of the terms of `log_gamma_remainder`.
Wide remainder_bregman_gap(const Change& x) {
  if (!is_small(x)) {
    const Tangent tangent = log_gamma_remainder(x.from);
    return log_gamma_remainder(x.to).value - tangent.value - tangent.slope * x.step;
  }
  const auto moved_by = [&](int k) { return Change{x.from + k, x.to + k, x.step}; };
  const int steps = steps_to_stirling(std::fmin(x.from, x.to));
  const Change moved = moved_by(steps);
  Wide sum = x_log_x_bregman_gap(moved) - x_log_x_bregman_gap(x);
  for (int k = 0; k < steps; ++k) {
    sum += log_bregman_gap(moved_by(k));
  }
  const Wide growth = moved.log_growth();
  const Wide log_gap = exp_gap(growth);
  sum += log_gap / 2;
  Wide power = 1 / moved.from;
  Wide order = 1;
  for (const double coefficient : stirling_series) {
    sum += coefficient * power * (exp_gap(-order * growth) + order * log_gap);
    power /= moved.from * moved.from;
    order += 2;
  }
  return sum;
}

Wide remainder_jensen_gap(const WeightedMean& x) {
  return jensen_gap_of(
      x, [](Wide at) { return log_gamma_remainder(at).value; }, remainder_bregman_gap);
}

}  // namespace relent::detail::inline special
