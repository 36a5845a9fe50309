#pragma once

#include <vector>

#include "estimators/samples/normal_mixture.hpp"

namespace relent::detail::inline samples {

/// Compares a normal mixture's density at the centre of a ball with its mean over the ball.
class BallMass {
 public:
  explicit BallMass(Index dimension);

  /// The log of the first over the second, to about 0.002 unless the ball holds much of a
  /// component.
  double log_centre_over_mean(const NormalMixture& mixture, const double* centre,
                              double squared_radius);

  /// The log of the first, at the last call.
  [[nodiscard]] double log_centre() const { return log_centre_; }

  [[nodiscard]] double log_volume(double squared_radius) const;

 private:
  double log_mass(const double* variances, const double* squared_offsets,
                  double squared_radius) const;

  Index dimension_;
  double log_unit_volume_;
  /// Makes the approximation exact for a small ball.
  double calibration_;
  double log_centre_ = 0;
  std::vector<double> squared_offsets_;
  std::vector<double> log_densities_;
  std::vector<double> log_means_;
};

}  // namespace relent::detail::inline samples
