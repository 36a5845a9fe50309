#pragma once

#include "distributions/model/loc_scale.hpp"
#include "relent/distribution.hpp"

namespace relent::detail::inline kernels {

/// The standard normal distribution restricted to [a, b].
///
/// Masses are in units of the density at the mode, so they do not underflow in a far tail. A point
/// is given by its step from the mode and its depth, or distance from a, since z itself cannot
/// resolve a narrow or a distant slice. The upper tail is the lower tail of the slice [-b, -a].
class NormalSlice {
 public:
  NormalSlice(double a, double b);

  [[nodiscard]] double a() const { return a_; }
  [[nodiscard]] double b() const { return b_; }
  [[nodiscard]] double mode() const { return mode_; }
  /// Minus the log density at the mode.
  [[nodiscard]] double log_mass() const { return log_mass_; }

  [[nodiscard]] double log_cdf(double step, const Standard& depth) const;

  /// These three take a probability in (0, 1/2]. The first says which of the others keeps the
  /// quantile's digits.
  [[nodiscard]] bool is_near_edge(double probability) const;
  [[nodiscard]] Standard quantile_depth(double probability) const;
  [[nodiscard]] double quantile_step(double probability) const;

  /// Of the step from the mode.
  [[nodiscard]] Moments step_moments() const;
  [[nodiscard]] double entropy() const;

 private:
  [[nodiscard]] double fall(double step) const { return step * (mode_ + step / 2); }
  /// How far from the mode the log density has fallen by this much.
  [[nodiscard]] double reach(double drop) const;
  [[nodiscard]] double log_mass_below(double step, const Standard& depth) const;
  [[nodiscard]] double log_cdf(double step) const;

  double a_;
  double b_;
  double mode_;
  double log_mass_;
};

}  // namespace relent::detail::inline kernels
