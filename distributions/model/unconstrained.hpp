#pragma once

#include "distributions/model/point.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline model {

/// A bijection from t on the whole line to x in an interval, under which power laws become
/// exponentials: a logit between two edges, a logarithm from one, and with none an asinh.
class UnconstrainedVariable {
 public:
  /// x is `centre + scale sinh(t)` with no finite edge, and `scale e^|t|` away from a lone edge.
  UnconstrainedVariable(Interval edges, double centre, double scale);

  /// False if the origin or the scale is too near the limits of doubles.
  [[nodiscard]] bool is_usable() const;
  [[nodiscard]] bool is_logit() const { return kind_ == Kind::between; }
  /// Writes the points x(t), and adds log(dx/dt) to `log_slopes`. That is -inf where sinh(t) would
  /// overflow.
  void place(Index n, const double* t, double* log_slopes, Column& out) const;
  /// Writes t(x), which is NaN outside the interval.
  void measure(const Column& points, Index n, double* t) const;
  [[nodiscard]] double measure(const Point& point) const;

 private:
  enum class Kind { centred, from_edge, between };

  void place_about_centre(Index n, const double* t, double* log_slopes, Column& out) const;
  void place_between(Index n, const double* t, double* log_slopes, Column& out) const;

  Kind kind_ = Kind::centred;
  double origin_;     ///< The centre, the lone edge, or the lower of two edges.
  double upper_ = 0;  ///< The upper of two edges.
  double scale_;
  double sign_ = 1;  ///< -1 if the lone edge is an upper one.
};

}  // namespace relent::detail::inline model
