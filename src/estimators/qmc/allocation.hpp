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

/// Chooses the strata from a pilot of a few fixed points in each. They point into `axes`, which is
/// empty for a discrete pair. Nothing if an integrand's tail is out of reach.
std::optional<Allocation> allocate_strata(const Task& task, const std::vector<LogAxis>& axes);

}  // namespace relent::detail::inline qmc
