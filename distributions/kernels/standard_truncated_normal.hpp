#pragma once

#include "distributions/model/loc_scale.hpp"
#include "relent/distribution.hpp"

namespace relent::detail::inline kernels {

/// The standard normal distribution restricted to [a, b].
///
/// Masses are in units of the density at the mode, so they do not underflow in a far tail. A point
/// z is given as `step` = z - mode and `depth` = z - a, since z itself cannot resolve a narrow or a
/// distant interval. For the upper tail, use the lower tail on [-b, -a].
class StandardTruncatedNormal {
 public:
  StandardTruncatedNormal(double a, double b);

  [[nodiscard]] double a() const { return a_; }  ///< The lower bound.
  [[nodiscard]] double b() const { return b_; }  ///< The upper bound.
  [[nodiscard]] double mode() const { return mode_; }
  /// log((Φ(b) - Φ(a)) / φ(mode)), which is minus the log density at the mode.
  [[nodiscard]] double log_mass() const { return log_mass_; }

  /// Returns log P(Z <= z), given `step` = z - mode and `depth` = z - a.
  [[nodiscard]] double log_cdf(double step, const StandardPoint& depth) const;

  /// Whether the quantile at a probability in (0, 1/2] is accurate from a, rather than the mode.
  [[nodiscard]] bool is_near_edge(double probability) const;
  /// Returns z - a, where P(Z <= z) = probability, in (0, 1/2].
  [[nodiscard]] StandardPoint quantile_from_edge(double probability) const;
  /// Returns z - mode, where P(Z <= z) = probability, in (0, 1/2].
  [[nodiscard]] double quantile_from_mode(double probability) const;

  [[nodiscard]] Moments moments_from_mode() const;  ///< The moments of z - mode.
  [[nodiscard]] double entropy() const;

 private:
  /// Returns log f(mode) - log f(mode + step), for the density f.
  [[nodiscard]] double log_density_drop(double step) const { return step * (mode_ + step / 2); }
  /// The distance from the mode at which `log_density_drop` equals `drop`.
  [[nodiscard]] double distance_at_drop(double drop) const;
  /// Returns log((Φ(z) - Φ(a)) / φ(mode)), given `step` = z - mode and `depth` = z - a.
  [[nodiscard]] double log_mass_below(double step, const StandardPoint& depth) const;
  [[nodiscard]] double log_cdf(double step) const;  ///< log P(Z <= mode + step)

  double a_;  ///< The lower bound.
  double b_;  ///< The upper bound.
  double mode_;
  double log_mass_;  ///< log((Φ(b) - Φ(a)) / φ(mode))
};

}  // namespace relent::detail::inline kernels
