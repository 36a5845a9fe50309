#pragma once

#include <array>
#include <optional>

#include "estimators/proposal/common_support.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline proposal {

/// A distribution on the common support of a pair, given as one on its unconstrained vectors.
struct Proposal {
  CommonSupport space;
  AnyDistribution density;
};

/// The two log densities at a batch of points, and the log of each point's importance weight.
struct WeightedBatch {
  Batch log_p;
  Batch log_q;
  Batch log_weight;
};

/// Multiple importance sampling with the balance heuristic (Veach and Guibas 1995). Its strategies
/// are p, q and, if there is one, a proposal twice. Over equally many points of each strategy, the
/// mean of a function times the weight estimates the function's integral. The weight of either side
/// is at most 4, so a poor proposal costs little.
class BalancedSampler {
 public:
  /// Both sides must have a cube map.
  explicit BalancedSampler(const Pair& pair);

  void set_proposal(std::optional<Proposal> proposal);
  [[nodiscard]] const std::optional<Proposal>& proposal() const { return proposal_; }
  [[nodiscard]] Index strategies() const { return proposal_ ? 4 : 2; }
  /// The dimension of the cube that a strategy maps from.
  [[nodiscard]] Index width(Index strategy) const {
    return maps_[std::min<Index>(strategy, 2)]->width();
  }

  /// Maps uniform numbers to the points `x` by one strategy, and evaluates them.
  void map(Index strategy, Uniforms uniforms, RandomStream& dither, Points& x,
           WeightedBatch& out) const;

 private:
  Pair pair_;
  std::optional<Proposal> proposal_;
  std::array<SharedMap, 3> maps_;  ///< The cube maps of p, q and the proposal's density.
};

}  // namespace relent::detail::inline proposal
