#pragma once

#include <string_view>

#include "relent/estimate.hpp"

namespace relent {

/// Which divergence an approximation q minimises.
enum class Direction {
  forward,  ///< D(target, q), which for KL covers all of the target's mass.
  reverse,  ///< D(q, target), which for KL keeps to where the target is dense.
};

struct ApproximateOptions {
  Divergence divergence = Divergence::kl();
  Direction direction = Direction::forward;
  /// For an Unnormalized, `n_samples` is the budget of the search and the measurement together.
  EstimateOptions estimate{};
};

struct Approximation {
  AnyDistribution distribution;
  /// Its divergence, measured on draws that the search has not seen.
  Estimate estimate;
};

/// The member of a family that is nearest to a distribution or an Unnormalized, by a local search
/// from a few starts. `family` is written as for `parse_fit`: "mixture(?, [normal, normal])".
Approximation approximate(const Side& target, std::string_view family,
                          const ApproximateOptions& options = {});

}  // namespace relent
