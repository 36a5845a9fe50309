#pragma once

#include <algorithm>
#include <cmath>

#include "distributions/model/model.hpp"
#include "math/constants.hpp"

// Tails too small for a double, and quantiles by a search, for any univariate model.
namespace relent::detail::inline model {

/// A smaller tail probability may have lost digits to underflow.
inline constexpr double least_plain_tail = 1e-290;

/// The least tail that `tail_probability` gives accurately. A user's class has only 1 - cdf above.
double least_accurate_tail(const Model& model, Tail tail);

/// The log of a continuous model's tail beyond a point that is far from the median.
double integrated_log_tail(const Model& model, const Point& point, Tail tail, double median);

/// The log of the sum of the masses of `count` whole numbers, from `first` on towards a tail. After
/// `least_count` it stops where the terms are negligible.
double summed_log_mass(const Model& model, double first, Tail tail, double count,
                       double least_count = 0);

/// Where a continuous model's `log_tail_probability` is `log_probability`. The result is anchored
/// at `centre` or at an end of the support. `spread` is a first guess at its distance from the
/// centre.
Point invert_log_tail(const Model& model, double log_probability, Tail tail, double centre,
                      double spread);

/// `tail_quantile` of a discrete model, from its `log_tail_probability`.
Point invert_discrete_tail(const Model& model, double probability, Tail tail, double guess);

/// The least whole number in `range` from which on `is_reached` is true, or else the upper end. The
/// cost is logarithmic in the error of the guess.
template <class Predicate>
double least_where(Interval range, double guess, const Predicate& is_reached) {
  double below = range.lower - 1;
  double above = range.upper;
  double next = std::clamp(guess, range.lower, std::max(range.lower, above - 1));
  for (double step = std::max(1.0, epsilon * std::abs(next)); below < next && next < above;
       step *= 2) {
    const bool is_above = is_reached(next);
    (is_above ? above : below) = next;
    const double middle = std::floor(below + 0.5 * (above - below));
    next = is_above ? std::max(middle, next - step) : std::min(middle, next + step);
  }
  return above;
}

}  // namespace relent::detail::inline model
