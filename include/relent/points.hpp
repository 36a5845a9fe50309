#pragma once

#include <cstddef>
#include <span>

#include "relent/types.hpp"

namespace relent {

namespace detail {
inline namespace model {

/// One coordinate of a batch of points.
///
/// A double alone cannot hold a point that is 1e-400 above an edge, 1e-30 below 1, or inside a
/// peak far narrower than its distance from 0. An anchored point is therefore the unevaluated sum
/// origin + offset, and log_offset = log|offset| stays right when the offset underflows or
/// overflows (its sign survives either). `x` always holds the rounded sum.
struct Column {
  enum class Form { plain, anchored, anchored_with_log };

  Form form = Form::plain;
  double* x = nullptr;
  double* origin = nullptr;
  double* offset = nullptr;
  double* log_offset = nullptr;
};

}  // namespace model
}  // namespace detail

/// A batch of points that the library lends to a distribution's hooks, a coordinate at a time.
class Points {
 public:
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index dimension() const { return static_cast<Index>(columns_.size()); }

  /// One coordinate of every point.
  [[nodiscard]] std::span<const double> values(Index coordinate = 0) const {
    return {columns_[static_cast<std::size_t>(coordinate)].x, static_cast<std::size_t>(size_)};
  }
  /// The same, to be written.
  [[nodiscard]] std::span<double> values(Index coordinate = 0) {
    detail::Column& column = columns_[static_cast<std::size_t>(coordinate)];
    column.form = detail::Column::Form::plain;
    return {column.x, static_cast<std::size_t>(size_)};
  }

  // The rest is for the library's own families and is not part of the interface.
  Points(std::span<detail::Column> columns, Index size) : columns_(columns), size_(size) {}
  [[nodiscard]] std::span<detail::Column> detail_columns() const { return columns_; }

 private:
  std::span<detail::Column> columns_;
  Index size_;
};

}  // namespace relent
