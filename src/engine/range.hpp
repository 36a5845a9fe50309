#pragma once

#include "engine/task.hpp"

// Keeps results to the values that a divergence can take.
namespace relent::detail::inline engine {

/// How far `value` lies outside `range`, or 0.
double distance_from(Interval range, double value);

/// Moves a value that is outside the range by chance or by rounding onto the range.
void move_onto(Interval range, PairEstimate& result);

/// Widens the error until the interval meets the range, with the warning `out_of_range` unless it
/// missed by rounding alone. A value that is no number becomes 0 with an infinite error.
void widen_to_meet(Interval range, PairEstimate& result);

}  // namespace relent::detail::inline engine
