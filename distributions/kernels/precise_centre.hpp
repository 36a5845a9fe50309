#pragma once

#include "distributions/model/loc_scale.hpp"

namespace relent::detail::inline kernels {

/// The centre of a density whose peak is narrow compared with its distance from the support's edge.
///
/// Rounding z costs such a density many digits, so points are measured by their relative deviation
/// u = z / centre - 1, from a centre that is held to twice the precision of a double.
class PreciseCentre {
 public:
  /// The centre is at z + z_error, in the standard units of `edge`.
  PreciseCentre(const LocScale& edge, double z, double z_error = 0);

  /// Returns u = z / centre - 1 for a point whose standardised distance from the edge is z.
  [[nodiscard]] double deviation(const Point& point, double z) const;
  /// Writes u = z / centre - 1 for n points, with the digits that rounding z lost.
  void deviation(const Column& points, Index n, const double* z, double* u) const;

  /// log z for a centre at z = 1, computed as log1p(u) to recover the digits that rounding z lost.
  [[nodiscard]] double refined_log(const Point& point, const StandardPoint& at) const;
  /// For a centre at z = 1, overwrites log_z with the more accurate log1p(z - 1) if |z - 1| < 1/2.
  void refine_logs(const Column& points, Index n, const double* z, double* log_z) const;

  /// Adds the log of (1 + u)^(shape - 1) e^(-shape u), or -inf beyond the edge. The gamma's density
  /// is one such factor, and the beta's two.
  void add_log_factor(double shape, const Column& points, Index n, double* out) const;

  /// Returns the point at z = centre * (1 + u), where u is -1 (the edge itself) or not near -1.
  [[nodiscard]] Point place(double u) const;
  /// Writes the points at z = centre * (1 + u[i]), where u[i] is -1 or not near -1.
  void place(Index n, const double* u, Column& out) const;
  /// Writes the points at z = centre * exp(unit * logs[i]).
  void place_logs(Index n, const double* logs, double unit, Column& out) const;

  /// The unevaluated sum value + error.
  struct Precise {
    double value = 0;
    double error = 0;
  };

 private:
  LocScale edge_;     ///< Standardises x to z, the distance from the support's edge.
  double z_;          ///< The centre, in standard units from the edge.
  Precise step_;      ///< The centre minus the edge, in the units of x.
  Precise position_;  ///< The centre, in the units of x.
  /// Whether `step_` and `position_` are safe from overflow and underflow. If not, u comes from z.
  bool precise_;
};

}  // namespace relent::detail::inline kernels
