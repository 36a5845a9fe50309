#pragma once

#include <vector>

#include "estimators/smc/curved_normal.hpp"
#include "relent/random.hpp"

namespace relent::detail::inline smc {

/// A proposal on unconstrained vectors.
struct CurvedMixture {
  std::vector<CurvedNormal> components{};
  Vector masses{};  ///< The part of the target that each component stands for. They sum to 1.
  Vector shares{};  ///< The part of the draws that each makes. They sum to 1.

  /// The uniform numbers that a draw takes beside one for each coordinate.
  static constexpr Index extra_uniforms = 3;

  /// Maps points of the unit cube to draws. The first coordinate chooses the component, so
  /// stratified points are stratified by component.
  [[nodiscard]] Cloud placed(const Cloud& uniforms) const;
  /// The draws of one set of scrambled Sobol points.
  [[nodiscard]] Cloud draws(Index count, RandomStream& stream) const;
  [[nodiscard]] Vector log_densities(const Cloud& y) const;
};

/// Refits a mixture to a target, from particles whose weights sum to 1 and the normalised log
/// density of the target at each. Components are split, merged, added and removed as the particles
/// ask, up to `most_components`.
CurvedMixture refitted(CurvedMixture mixture, const Particles& particles, const Vector& log_target,
                       Index most_components);

}  // namespace relent::detail::inline smc
