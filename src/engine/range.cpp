#include "engine/range.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/text.hpp"
#include "engine/result.hpp"

namespace relent::detail::inline engine {
namespace {

/// Divergences are differences of terms of order 1, each of which is rounded.
double rounding_near(double value) { return 1e-14 * std::max(std::abs(value), 1.0); }

}  // namespace

double distance_from(Interval range, double value) {
  return value < range.lower ? range.lower - value : value > range.upper ? value - range.upper : 0;
}

void move_onto(Interval range, PairEstimate& result) {
  const double distance = distance_from(range, result.value);
  if (distance == 0) {
    return;
  }
  // Chance explains about five standard errors.
  const double by_chance = 2.5 * half_width(result.std_error, result.degrees_of_freedom);
  if (distance < infinity && distance <= by_chance + rounding_near(result.value)) {
    result.value = std::clamp(result.value, range.lower, range.upper);
  }
}

void widen_to_meet(Interval range, PairEstimate& result) {
  const double distance = distance_from(range, result.value);
  if (std::isnan(result.value) || result.value == -infinity || distance == infinity) {
    result.warnings.push_back({"out_of_range", "The method gave " + format_number(result.value) +
                                                   ", so the value is not known."});
    result.value = 0;
    result.std_error = infinity;
    return;
  }
  if (std::isnan(result.std_error)) {
    result.std_error = infinity;
  }
  const double half = distance > 0 ? half_width(result.std_error, result.degrees_of_freedom) : 0;
  if (distance <= half) {
    return;
  }
  if (distance > half + rounding_near(result.value)) {
    const bool is_below = result.value < range.lower;
    result.warnings.push_back(
        {"out_of_range", "The divergence cannot be " + std::string(is_below ? "below " : "above ") +
                             format_number(is_below ? range.lower : range.upper) +
                             ", so the error has been widened until the interval reaches that."});
  }
  // The excess keeps the end of the interval from rounding to just short of the range.
  result.std_error = (1 + 1e-12) * distance / half_width(1, result.degrees_of_freedom);
}

}  // namespace relent::detail::inline engine
