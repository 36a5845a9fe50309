#pragma once

#include "estimators/smc/cloud.hpp"
#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline smc {

/// A coordinate of a climb. A logit y is climbed as w = tanh(y / 2), between walls at -1 and 1,
/// because near a bound the logit flattens every slope. Any other is climbed as it is.
struct ClimbAxis {
  bool has_walls = false;
  double scale = 1;  ///< The longest step in w.

  [[nodiscard]] double w_of(double y) const;
  [[nodiscard]] double y_of(double w) const;
  /// dy/dw
  [[nodiscard]] double slope(double w) const { return has_walls ? 2 / (1 - w * w) : 1; }
};

/// Ascends a log density by BFGS, with forward differences. It asks for a fixed number of points in
/// each step and is told their heights, so that many climbers can share one batch.
class Climber {
 public:
  Climber(Vector start, std::vector<ClimbAxis> axes);

  /// Writes the next point, and one beside it along each axis, from the position `first` on.
  void ask(Cloud& points, Index first) const;
  void tell(const double* heights);

  [[nodiscard]] bool is_done() const { return is_done_; }
  /// The highest point so far, and its height. That is -inf if the start had no mass.
  [[nodiscard]] Vector position() const;
  [[nodiscard]] double height() const { return height_; }
  /// The estimate of minus the inverse Hessian.
  [[nodiscard]] SquareMatrix covariance() const;

 private:
  [[nodiscard]] Index dimension() const { return std::ssize(axes_); }
  [[nodiscard]] double spacing(Index c) const;
  [[nodiscard]] Vector covariance_times(const Vector& v) const;
  void update_covariance(const Vector& gradient);

  std::vector<ClimbAxis> axes_;
  Vector position_;  ///< This and the rest are in w.
  double height_;
  Vector gradient_;
  Vector step_;  ///< From the position to the next point.
  SquareMatrix covariance_;
  Index steps_ = 0;
  Index updates_ = 0;
  int failures_ = 0;  ///< The steps in a row that did not rise.
  bool is_done_ = false;
};

}  // namespace relent::detail::inline smc
