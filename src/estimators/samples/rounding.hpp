#pragma once

#include <optional>
#include <vector>

#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// The values origin + k step, for whole k.
struct Grid {
  double origin = 0;
  double step = 0;
};

/// The grid to which a column seems to be rounded, if its values repeat enough to show one.
std::optional<Grid> rounding_grid(std::vector<double> values);

/// Gives each column of two samples one precision, so that rounding does not pass for a difference:
/// both go to the coarser of their grids, or to single precision if one has no more. Adds the
/// warning `ties` if that takes digits from a side.
void share_rounding(BySource<Sample>& samples, std::vector<Warning>& warnings, Index threads = 1);

}  // namespace relent::detail::inline samples
