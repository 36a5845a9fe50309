#pragma once

#include <vector>

namespace relent::detail::inline samples {

/// The middle and the width of some numbers, by measures that outliers do not move.
struct Spread {
  static constexpr double farthest = 1e100;

  double centre = 0;
  /// Positive and finite.
  double scale = 1;

  /// (x - centre) / scale, held to where sums of its squares cannot overflow.
  [[nodiscard]] double standardise(double x) const;
};

/// The median, and the median of the distances from it that are not 0. It is the default if those
/// all are.
Spread spread_of(std::vector<double> values);

/// a - b, held to the range of a double.
double bounded_difference(double a, double b);

}  // namespace relent::detail::inline samples
