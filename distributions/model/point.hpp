#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "relent/points.hpp"

namespace relent::detail::inline model {

/// A number as the unevaluated sum origin + offset, which is then "anchored" at the origin. A
/// double alone cannot hold a point that is 1e-400 above an edge.
struct Point {
  double origin = 0;
  double offset = 0;
  double log_offset = -HUGE_VAL;  ///< log|offset|, right even if offset underflows or overflows.

  /// Returns origin + offset, rounded, which can be finite although the offset has overflowed.
  [[nodiscard]] double x() const;
};

/// A plain double as a Point: the sum x + 0, with no offset to add precision.
inline Point exactly(double x) { return {.origin = x}; }

/// The point anchor + side * e^t.
inline Point at_log_distance(double anchor, double side, double t) {
  return {anchor, side * std::exp(t), t};
}

/// The same point as an offset from another origin.
Point anchored_at(double origin, const Point& point);

Point point_at(const Column& column, Index i);

/// Writes point i, and makes the form of the whole column `anchored_with_log`. The other points
/// must be in that form already, or be written too.
void set_point(Column& column, Index i, const Point& point);

/// Converts `n` points to `form`, unless their present form is already as precise.
void widen(Column& column, Index n, Column::Form form);

/// A view of the column from the point `start` on.
inline Column shifted(const Column& column, Index start) {
  return {column.form, column.x + start, column.origin + start, column.offset + start,
          column.log_offset + start};
}

/// One point as a batch, for the functions that take one.
class OnePoint {
 public:
  explicit OnePoint(const Point& point = {}) : point_(point), x_(point.x()) {}
  OnePoint(const OnePoint&) = delete;
  OnePoint& operator=(const OnePoint&) = delete;

  [[nodiscard]] Column& column() { return column_; }
  [[nodiscard]] Points points() { return {{&column_, 1}, 1}; }

 private:
  Point point_;
  double x_;
  Column column_{Column::Form::anchored_with_log, &x_, &point_.origin, &point_.offset,
                 &point_.log_offset};
};

/// How many points of this dimension make a batch: a power of two, at most `batch_size`.
Index points_per_batch(Index dimension);

/// Owns the memory of a batch of points.
class PointBuffer {
 public:
  explicit PointBuffer(Index dimension) : PointBuffer(dimension, points_per_batch(dimension)) {}
  PointBuffer(Index dimension, Index capacity);

  [[nodiscard]] Index capacity() const { return capacity_; }
  /// The first `n` points. They keep their values and form from one call to the next.
  [[nodiscard]] Points first(Index n) { return {columns_, n}; }

 private:
  Index capacity_;                    ///< The most points that the buffer holds.
  std::unique_ptr<double[]> memory_;  ///< The arrays that `columns_` point into.
  std::vector<Column> columns_;
};

}  // namespace relent::detail::inline model
