#pragma once

#include "estimators/smc/density.hpp"
#include "estimators/smc/mixture.hpp"

namespace relent::detail::inline smc {

/// A proposal for a target, and how its adaptation ended.
struct Adapted {
  CurvedMixture mixture{};
  Index evaluations = 0;
  /// Whether the budget or a stop came before the proposal had reached the target.
  bool is_cut_short = false;
  /// The part of the mass that the last search for modes added.
  double last_found_mass = 0;
};

/// Follows the densities start^(1 - β) target^β from β = 0 to 1, and fits a proposal at each step.
/// It spends at most 85% of the budget, and less if the proposal is good sooner.
Adapted adapt_by_tempering(const TargetDensity& density, Index budget, RandomStream stream,
                           TargetRun& run);

}  // namespace relent::detail::inline smc
