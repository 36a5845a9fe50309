#pragma once

#include <array>

#include "estimators/smc/draws.hpp"

// Estimates from importance draws, with errors from the spread of their replicates.
namespace relent::detail::inline smc {

/// The log of the mean weight.
PairEstimate log_mean_weight(const Draws& draws);

/// One side of a divergence.
struct DrawnSide {
  /// Null only for a distribution that the formula does not draw from.
  const Draws* draws = nullptr;
  bool is_normalized = false;
  /// The other side's log density at the first of the draws, if the formula draws from this side.
  Vector log_other{};
};

/// The divergence, with the error of both constants in its own.
PairEstimate divergence_of_draws(const Formula& formula, const std::array<DrawnSide, 2>& sides);

}  // namespace relent::detail::inline smc
