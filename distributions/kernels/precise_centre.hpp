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

  /// The relative deviation u of each point, whose standard value from `edge` is z.
  [[nodiscard]] double deviation(const Point& point, double z) const;
  void deviation(const Column& points, Index n, const double* z, double* u) const;

  /// log z for a centre at z = 1, computed as log1p(u) to recover the digits that rounding z lost.
  [[nodiscard]] double refined_log(const Point& point, const StandardPoint& at) const;
  void refine_logs(const Column& points, Index n, const double* z, double* log_z) const;

  /// Adds the log of (1 + u)^(shape - 1) e^(-shape u), or -inf beyond the edge. The gamma's density
  /// is one such factor, and the beta's two.
  void add_log_factor(double shape, const Column& points, Index n, double* out) const;

  /// The point at deviation u, which must not be near -1, except that -1 itself is the edge.
  [[nodiscard]] Point place(double u) const;
  /// Writes the points at z = centre * (1 + u[i]), where u[i] is -1 or not near -1.
  void place(Index n, const double* u, Column& out) const;
  /// The points whose log(1 + u) are `unit * logs`.
  void place_logs(Index n, const double* logs, double unit, Column& out) const;

  /// The unevaluated sum value + error.
  struct Precise {
    double value = 0;
    double error = 0;
  };

 private:
  LocScale edge_;
  double z_;
  /// The centre minus the edge, and the centre itself, in the units of x.
  Precise step_;
  Precise position_;
  /// False if `step_` or `position_` nears overflow or underflow. Deviations then come from z.
  bool precise_;
};

}  // namespace relent::detail::inline kernels
