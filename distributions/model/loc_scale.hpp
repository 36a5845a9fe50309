#pragma once

#include <cmath>
#include <string_view>

#include "distributions/model/point.hpp"

namespace relent::detail::inline model {

/// A standardised point, z = (x - origin) / scale, with its logarithm.
struct StandardPoint {
  /// (x - origin) / scale. Its sign bit tells the side of the origin even after underflow to 0. The
  /// origin itself is +0.
  double z = 0;
  double log_z = 0;  ///< log|z|, which is right even if z has underflowed or overflowed.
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
  /// Throws, naming `family`, unless `loc` is finite and `scale` is positive.
  LocScale(std::string_view family, double loc, double scale);

  /// The LocScale whose origin is at `z` of this one, and whose unit is `unit` of this one's. A
  /// negative unit measures downwards, as from an upper edge.
  [[nodiscard]] LocScale at(double z, double unit) const;

  /// The origin rounded to a double, which is how supports are reported and compared.
  [[nodiscard]] double origin() const { return origin_; }
  /// The origin's rounding error: the exact origin minus `origin()`.
  [[nodiscard]] double origin_error() const { return origin_error_; }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] double log_scale() const { return log_scale_; }  ///< log|scale|

  /// Standardises a point: returns z = (x - origin) / scale and log|z|.
  [[nodiscard]] StandardPoint measure(const Point& point) const;
  /// Standardises n points: writes z = (x - origin) / scale.
  void measure(const Column& points, Index n, double* z) const;
  /// Standardises n points: writes z = (x - origin) / scale and log|z|.
  void measure(const Column& points, Index n, double* z, double* log_z) const;
  /// Returns plain doubles for the caller's kernel to standardise, which saves a pass over them.
  /// Other points are standardised into `room`. The sign of a zero is not kept.
  [[nodiscard]] UnscaledPoints defer_measure(const Column& points, Index n, double* room) const {
    const double inverse = 1 / scale_;
    if (points.form == Column::Form::plain && origin_error_ == 0 && std::isnormal(inverse) &&
        !distances_may_overflow()) {
      return {points.x, origin_, inverse};
    }
    measure(points, n, room);
    return {room};
  }

  /// Adds `origin_error()` to the offset of a point anchored at `origin()`, for use with any other
  /// origin: such an offset counts from the exact origin, which only this LocScale knows.
  [[nodiscard]] Point with_origin_error(Point point) const;
  /// Adds `origin_error()` to the offsets of the points anchored at `origin()`. The result borrows
  /// `offsets`, room for n numbers, and is good only for measuring from another origin.
  [[nodiscard]] Column with_origin_error(Column points, Index n, double* offsets) const;

  /// Returns x = origin + scale * z.
  [[nodiscard]] Point place(double z) const;
  /// Returns x = origin + scale * z, using log|z| where z has underflowed or overflowed.
  [[nodiscard]] Point place(const StandardPoint& standard) const;
  /// Writes x = origin + scale * z, for draws z about a centre, which never overflow.
  void place(Index n, const double* z, Column& out) const;
  /// Writes x = origin + scale * z, never rounded onto the origin. No z may underflow or overflow.
  void place_from_edge(Index n, const double* z, Column& out) const;
  /// Writes x = origin + scale * z, using the given log|z| where z has underflowed or overflowed.
  void place(Index n, const double* z, const double* log_z, Column& out) const;

 private:
  LocScale(double origin, double origin_error, double scale);
  [[nodiscard]] bool distances_may_overflow() const { return std::abs(origin_) >= 0x1p970; }
  /// Writes x = origin + scale * z in `form`, or with log offsets too if |log scale| > 600.
  void place_as(Column::Form form, Index n, const double* z, Column& out) const;

  double origin_;
  double origin_error_;  ///< The exact origin minus `origin_`.
  double scale_;
  double log_scale_;
};

}  // namespace relent::detail::inline model
