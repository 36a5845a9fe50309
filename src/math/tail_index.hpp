#pragma once

#include <optional>
#include <vector>

#include "relent/types.hpp"

namespace relent::detail::inline math {

struct TailIndex {
  /// The shape k of a generalized Pareto distribution: moments are finite below the order 1 / k.
  double shape = 0;
  /// The number of values that were fitted.
  Index points = 0;
  /// Hill's (1975) estimate of the shape, from the largest sixth of those values. It is rougher and
  /// takes them to be distances from their centre, but is not misled by a cluster at the threshold.
  double hill_shape = 0;
};

/// Fits the largest min(n/5, 3 sqrt(n)) values, as in Vehtari et al., "Pareto smoothed importance
/// sampling". There is no fit if too few of them differ.
std::optional<TailIndex> fit_tail_index(std::vector<double> values);

}  // namespace relent::detail::inline math
