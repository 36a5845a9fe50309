#pragma once

#include <vector>

#include "estimators/smc/climber.hpp"
#include "estimators/smc/density.hpp"
#include "estimators/smc/mixture.hpp"

namespace relent::detail::inline smc {

/// Looks for modes that a proposal lacks, by local ascents from points that the tempering has met.
/// Tempering alone loses a mode that has little mass on the way, though it has much at the end.
class ModeSearch {
 public:
  ModeSearch(const TargetDensity& density, RandomStream stream)
      : density_(density), stream_(stream) {}

  /// Keeps up to `most` of the draws as places to start from. The first call has the start's own.
  void remember(const Evaluated& draws, Index most);

  /// Climbs for about `allowance` evaluations. Each peak that `mixture` does not cover gets a
  /// component, from its Laplace approximation. `log_mass` is the log of the target's integral over
  /// the modes so far. Returns the part of the mass that is new.
  double extend(CurvedMixture& mixture, double log_mass, Index allowance, TargetRun& run);

 private:
  [[nodiscard]] Vector heights_at(Cloud y, TargetRun& run) const;
  /// Notes how far each remembered point is from a component.
  void measure_from(const CurvedNormal& component);
  [[nodiscard]] Climber next_climber();
  [[nodiscard]] SquareMatrix laplace_covariance(const Climber& climber, const SquareMatrix& factor,
                                                TargetRun& run) const;
  /// The log of the target's mass near `candidate` that `mixture` misses, over the mass so far.
  [[nodiscard]] double log_missed_mass(const CurvedMixture& candidate, const CurvedMixture& mixture,
                                       TargetRun& run);
  void add_if_missed(const Climber& climber, CurvedMixture& mixture, TargetRun& run);

  const TargetDensity& density_;
  RandomStream stream_;
  std::vector<ClimbAxis> axes_;  ///< Their scales are the start's interquartile ranges.
  Cloud points_;
  Vector heights_;  ///< The log density of y at each point, or -inf once a climber has had it.
  Vector falls_;    ///< Half the least squared Mahalanobis distance from each to a component.
  std::vector<Climber> climbers_;
  Index started_ = 0;
  double log_mass_ = 0;
  Index end_ = 0;  ///< The count of evaluations at which the allowance is spent.
};

}  // namespace relent::detail::inline smc
