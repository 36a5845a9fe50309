#pragma once

#include <string_view>

#include "distributions/model/point.hpp"

namespace relent::detail::inline model {

/// A standardised point, z = (x - origin) / scale, with its logarithm.
struct StandardPoint {
  /// The sign bit tells the side of the origin even when it has underflowed to 0. The origin itself
  /// is +0.
  double z = 0;
  /// log|z|, which is right even if z has underflowed or overflowed.
  double log_z = 0;
};

/// Points that a kernel must still standardise, as z = (x - origin) * inverse_scale.
struct UnscaledPoints {
  const double* x = nullptr;
  double origin = 0;
  double inverse_scale = 1;
};

/// The change of variable z = (x - origin) / scale between points and a family's standard form.
///
/// A family keeps a LocScale for its centre or for each edge of its support, and does all its
/// arithmetic on z. Points that it places are anchored at the origin when rounding would lose
/// digits, so another family's LocScale with the same origin gets back every digit.
class LocScale {
 public:
  /// Checks `loc` and `scale` in the name of `family`.
  LocScale(std::string_view family, double loc, double scale);

  /// The LocScale whose origin is at `z` of this one, and whose unit is `unit` of this one's. A
  /// negative unit measures downwards, as from an upper edge.
  [[nodiscard]] LocScale at(double z, double unit) const;

  /// The origin rounded to a double, which is how supports are reported and compared.
  [[nodiscard]] double origin() const { return origin_; }
  /// The true origin less `origin()`.
  [[nodiscard]] double origin_error() const { return origin_error_; }
  [[nodiscard]] double scale() const { return scale_; }
  /// log|scale|
  [[nodiscard]] double log_scale() const { return log_scale_; }

  /// `measure` maps x to z.
  [[nodiscard]] StandardPoint measure(const Point& point) const;
  void measure(const Column& points, Index n, double* z) const;
  void measure(const Column& points, Index n, double* z, double* log_z) const;
  /// Leaves plain points for the caller's kernel to standardise, which saves a pass over them.
  /// Other points are measured into `room`. The sign of a zero is not kept.
  [[nodiscard]] UnscaledPoints defer_measure(const Column& points, Index n, double* room) const;

  /// An offset from a rounded origin counts as one from the true origin, which only this LocScale
  /// knows. Both overloads add the rounding error to such offsets, for use with any other origin.
  /// The column borrows `offsets`, room for `n` numbers, and is good only for that use.
  [[nodiscard]] Point with_origin_error(Point point) const;
  [[nodiscard]] Column with_origin_error(Column points, Index n, double* offsets) const;

  /// `place` maps z to x.
  [[nodiscard]] Point place(double z) const;
  /// Returns x = origin + scale * z, using log|z| where z has underflowed or overflowed.
  [[nodiscard]] Point place(const StandardPoint& standard) const;
  /// For draws about a centre, which never overflow.
  void place(Index n, const double* z, Column& out) const;
  /// For draws from an edge, which never underflow or overflow and must not round onto the edge.
  void place_from_edge(Index n, const double* z, Column& out) const;
  /// For draws whose logarithms are at hand, or that may underflow or overflow.
  void place(Index n, const double* z, const double* log_z, Column& out) const;

 private:
  LocScale(double origin, double origin_error, double scale);
  void place_as(Column::Form form, Index n, const double* z, Column& out) const;

  double origin_;
  double origin_error_;
  double scale_;
  double log_scale_;
};

}  // namespace relent::detail::inline model
