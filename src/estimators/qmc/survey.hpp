#pragma once

#include <optional>
#include <vector>

#include "estimators/qmc/strata.hpp"

namespace relent::detail::inline qmc {

/// Cells that hold all of a univariate pair's integrals but a part that is lost in rounding.
struct Survey {
  std::vector<Stratum> cells;
  /// The share of the points that the cells before each one deserve. It goes from 0 to 1.
  std::vector<double> shares_before;
};

/// Looks at the integrands at a few fixed points of each cell. The cells point into `rays`, which
/// is empty for a discrete pair. Nothing if an integral cannot be enclosed.
std::optional<Survey> survey(const Task& task, const std::vector<Ray>& rays);

}  // namespace relent::detail::inline qmc
