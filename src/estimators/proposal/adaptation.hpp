#pragma once

#include <span>

#include "estimators/proposal/sampler.hpp"
#include "estimators/proposal/target.hpp"

namespace relent::detail::inline proposal {

/// What `adapt_proposal` found out about its targets.
struct Adaptation {
  /// Whether trial draws found the mass of every target, with no weight far above the others.
  bool is_reliable = false;
  /// Whether a target grew without bound as far as it could be followed.
  bool diverges = false;
  /// Whether a target has several peaks far from both sides, so that a search may miss the highest.
  bool has_several_far_peaks = false;
  /// The greatest relative variance that a target would have under draws from its own side.
  double plain_variance = 0;
};

/// Gives `sampler` a mixture of normals that covers the targets, if it can find their mass. It
/// draws from a fixed seed, so the estimate that follows is unbiased whatever it finds.
Adaptation adapt_proposal(const Pair& pair, std::span<const Target> targets,
                          BalancedSampler& sampler);

}  // namespace relent::detail::inline proposal
