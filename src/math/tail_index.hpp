#pragma once

#include <optional>
#include <vector>

#include "relent/types.hpp"

namespace relent::detail::inline math {

struct TailIndex {
  /// The shape k of a generalized Pareto distribution: moments are finite below the order 1 / k.
  double shape = 0;
  Index points = 0;  ///< The number of largest values that were fitted.
  /// Hill's (1975) estimate of the shape, from the top sixth of the fitted values, taken as
  /// distances from their centre. It is rougher, but not misled by a cluster at the threshold.
  double hill_shape = 0;
};

/// Fits a generalized Pareto to the largest min(n/5, 3 sqrt(n)) values, as in Vehtari et al.,
/// "Pareto smoothed importance sampling". There is no fit if too few of them differ.
std::optional<TailIndex> fit_tail_index(std::vector<double> values);

}  // namespace relent::detail::inline math
