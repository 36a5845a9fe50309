#pragma once

#include <vector>

#include "divergence/formula.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline partition {

/// The change of variable x = origin + direction * e^t, on one side of `origin`. In t, a power law
/// at an edge or in a tail is an exponential, and every scale is alike.
struct LogAxis {
  double origin = 0;
  double direction = 1;  ///< 1 for the axis above `origin`, -1 for the one below.
  /// Where to split the axis, as increasing values of t; there is at least one. They come from the
  /// components' quantiles, so each density is smooth and has no unseen peak between two of them.
  std::vector<double> breakpoints{};
  /// Whether t goes on to infinity past the last breakpoint. It always goes down to -infinity.
  bool is_unbounded = false;
  /// The values of t that the densities can be asked about. A user's class sees only the rounded x.
  Interval t_range{-infinity, infinity};
  std::array<bool, 2> has_mass{};  ///< Whether p, and whether q, may have mass on this axis.
};

/// Partitions the supports of a continuous univariate pair. An axis starts at each edge, kink and
/// centre, in each direction, and ends half way to the next.
std::vector<LogAxis> log_axes(const Pair& pair);

/// Grades the mesh: adds breakpoints until no gap is over 8 times its neighbour or 8 units of t.
std::vector<double> graded(const std::vector<double>& breakpoints);

/// Writes x = origin + direction * e^(middle + step[i]) to `out`, from position `start` on. `step`
/// is sorted, and is passed apart from `middle` so that rounding the sum loses no digits.
void place_on_axis(const LogAxis& axis, double middle, Index n, const double* step, Column& out,
                   Index start);

}  // namespace relent::detail::inline partition
