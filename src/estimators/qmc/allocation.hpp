#pragma once

#include <optional>
#include <vector>

#include "estimators/qmc/strata.hpp"

namespace relent::detail::inline qmc {

/// Strata that cover a univariate pair's integrals, up to rounding, with a sample allocation.
struct Allocation {
  std::vector<Stratum> strata;
  /// For each stratum, the fraction of the points that those before it get. It ends with a 1.
  std::vector<double> shares_before;
};

/// Chooses strata on `axes` (empty for a discrete pair) from a few fixed pilot points in each. The
/// strata borrow `axes`. Returns nullopt if no strata cover an integrand's tail.
std::optional<Allocation> allocate_strata(const Task& task, const std::vector<LogAxis>& axes);

}  // namespace relent::detail::inline qmc
