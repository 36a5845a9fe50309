#include "distributions/model/point.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline model {

double Point::x() const {
  if (!std::isinf(offset)) {
    return origin + offset;
  }
  return 2 * (origin / 2 + std::copysign(std::exp(log_offset - log_two), offset));
}

Point anchored_at(double origin, const Point& point) {
  if (point.origin == origin || std::isinf(point.offset)) {
    return {origin, point.offset, point.log_offset};
  }
  const double offset = (point.origin - origin) + point.offset;
  return {origin, offset, std::log(std::abs(offset))};
}

Point point_at(const Column& column, Index i) {
  if (column.form == Column::Form::plain) {
    return exactly(column.x[i]);
  }
  const bool has_log = column.form == Column::Form::anchored_with_log;
  return {column.origin[i], column.offset[i],
          has_log ? column.log_offset[i] : std::log(std::abs(column.offset[i]))};
}

void set_point(Column& column, Index i, const Point& point) {
  column.form = Column::Form::anchored_with_log;
  column.x[i] = point.x();
  column.origin[i] = point.origin;
  column.offset[i] = point.offset;
  column.log_offset[i] = point.log_offset;
}

void widen(Column& column, Index n, Column::Form form) {
  if (form <= column.form) {
    return;
  }
  if (column.form == Column::Form::plain) {
    std::copy_n(column.x, n, column.origin);
    std::fill_n(column.offset, n, 0.0);
    std::fill_n(column.log_offset, n, -HUGE_VAL);
  } else {
    log_abs_each(n, column.offset, column.log_offset);
  }
  column.form = form;
}

Index points_per_batch(Index dimension) {
  constexpr Index numbers_in_cache = 16 * batch_size;
  constexpr Index fewest = 64;
  const auto fitting = static_cast<std::size_t>(numbers_in_cache / dimension);
  return std::clamp(static_cast<Index>(std::bit_floor(fitting)), fewest, batch_size);
}

PointBuffer::PointBuffer(Index dimension, Index capacity)
    : capacity_(capacity), columns_(static_cast<std::size_t>(dimension)) {
  constexpr Index cache_line = 8;
  const Index stride = (capacity + cache_line - 1) / cache_line * cache_line + batch_padding;
  // A plane for each array of a column, so plain points never touch three quarters of the memory.
  const Index plane = stride * dimension;
  auto space = static_cast<std::size_t>(4 * plane + cache_line);
  memory_ = std::make_unique_for_overwrite<double[]>(space);
  void* start = memory_.get();
  space *= sizeof(double);
  auto* next = static_cast<double*>(std::align(cache_line * sizeof(double), 0, start, space));
  for (Column& column : columns_) {
    column = {Column::Form::plain, next, next + plane, next + 2 * plane, next + 3 * plane};
    next += stride;
  }
}

}  // namespace relent::detail::inline model
