#pragma once

#include <vector>

#include "estimators/smc/draws.hpp"

namespace relent::detail::inline smc {

/// Draws of a target and of some approximations, joined into one rule of integration by the balance
/// heuristic. It gives the divergence of any distribution near those, as a smooth function.
class Pool {
 public:
  /// Takes the first `count` of the target's draws. `log_constant` is that of its density.
  /// They count `emphasis` times as much as the draws of an approximation.
  Pool(const Draws& draws, Index count, Index dimension, double log_constant, double emphasis);

  /// Adds the draws of an approximation, with the target's log density at each.
  void add(const AnyDistribution& approximation, const Draws& draws, const Vector& log_target);

  [[nodiscard]] Index size() const { return std::ssize(log_target_); }
  /// The divergence with the target as the side `target`. A distribution that the points do not
  /// cover pays a penalty, which keeps a search near them.
  [[nodiscard]] double divergence(const Formula& formula, Source target,
                                  const AnyDistribution& other) const;

 private:
  void append(const Draws& draws, Index count, const Vector& log_target);

  Index dimension_;
  double log_constant_;
  double log_emphasis_;
  std::vector<AnyDistribution> approximations_;
  Vector x_;
  Vector log_target_;   ///< Normalised over the pool.
  Vector log_shares_;   ///< Each point's part of the weight of its own set.
  Vector log_volumes_;  ///< The weights of the rule.
};

}  // namespace relent::detail::inline smc
