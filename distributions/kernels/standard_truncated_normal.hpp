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

  [[nodiscard]] double a() const { return a_; }
  [[nodiscard]] double b() const { return b_; }
  [[nodiscard]] double mode() const { return mode_; }
  /// Minus the log density at the mode.
  [[nodiscard]] double log_mass() const { return log_mass_; }

  [[nodiscard]] double log_cdf(double step, const StandardPoint& depth) const;

  /// Whether the quantile is accurate as a distance from a, rather than from the mode. Here and in
  /// both quantile functions, `probability` is in (0, 1/2].
  [[nodiscard]] bool is_near_edge(double probability) const;
  [[nodiscard]] StandardPoint quantile_from_edge(double probability) const;
  [[nodiscard]] double quantile_from_mode(double probability) const;

  /// The moments of z - mode.
  [[nodiscard]] Moments moments_from_mode() const;
  [[nodiscard]] double entropy() const;

 private:
  /// Returns log f(mode) - log f(mode + step), for the density f.
  [[nodiscard]] double log_density_drop(double step) const { return step * (mode_ + step / 2); }
  /// The distance from the mode at which `log_density_drop` equals `drop`.
  [[nodiscard]] double distance_at_drop(double drop) const;
  [[nodiscard]] double log_mass_below(double step, const StandardPoint& depth) const;
  [[nodiscard]] double log_cdf(double step) const;

  double a_;
  double b_;
  double mode_;
  double log_mass_;
};

}  // namespace relent::detail::inline kernels
