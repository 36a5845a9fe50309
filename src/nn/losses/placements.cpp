#include "nn/losses/placements.hpp"

#include <algorithm>
#include <cmath>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "nn/losses/sampled_kernels.hpp"

namespace relent::detail::inline losses {

void Placements::assign(Index count, Index slots, const double* shift, const double* log_stretch) {
  Direction& forward = directions_[0];
  Direction& back = directions_[1];
  for (Index i = 0; i < count; ++i) {
    forward.pivot[i] = 0;
    forward.log_stretch[i] = log_stretch[i];
    back.pivot[i] = shift[i];
    back.log_stretch[i] = -log_stretch[i];
  }
  for (Direction& direction : directions_) {
    exp_each(count, direction.log_stretch, direction.stretch);
    for (Batch* array : {&direction.pivot, &direction.stretch, &direction.log_stretch}) {
      for (Index filled = count; filled < slots; filled *= 2) {
        std::copy_n(*array + 0, std::min(filled, slots - filled), *array + filled);
      }
    }
  }
  all_ordinary_ = true;
  for (Index i = 0; i < count; ++i) {
    all_ordinary_ = all_ordinary_ && is_ordinary(i);
  }
}

bool Placements::is_ordinary(Index slot) const {
  const Direction& forward = of(Source::p);
  return std::abs(forward.log_stretch[slot]) < 300 &&
         forward.stretch[slot] > 0x1p-36 * std::abs(pivot(Source::q)[slot]);
}

void Placements::carry(Source from, const Column& points, Index n, Column& out) const {
  if (!all_ordinary_) {
    for (Index i = 0; i < n; ++i) {
      set_point(out, i, carry(from, point_at(points, i), i));
    }
    return;
  }
  const Direction& map = of(from);
  const double* zeros = pivot(Source::p);
  out.form = points.form;
  affine_each(n, points.x, map.pivot, map.stretch, pivot(opposite(from)), out.x);
  if (points.form != Column::Form::plain) {
    affine_each(n, points.origin, map.pivot, map.stretch, pivot(opposite(from)), out.origin);
    affine_each(n, points.offset, zeros, map.stretch, zeros, out.offset);
  }
  if (points.form == Column::Form::anchored_with_log) {
    for (Index i = 0; i < n; ++i) {
      out.log_offset[i] = points.log_offset[i] + map.log_stretch[i];
    }
  }
}

Point Placements::carry(Source from, const Point& point, Index slot) const {
  const Direction& map = of(from);
  const double stretch = map.stretch[slot];
  const double target = pivot(opposite(from))[slot];
  const double lead = point.origin - map.pivot[slot];
  if (is_ordinary(slot)) {
    return {target + lead * stretch, point.offset * stretch,
            point.log_offset + map.log_stretch[slot]};
  }
  const bool is_offset_alone = lead == 0 || std::isinf(point.offset);
  const double distance = is_offset_alone ? point.offset : lead + point.offset;
  const double log_offset =
      (is_offset_alone ? point.log_offset : std::log(std::abs(distance))) + map.log_stretch[slot];
  return {target,
          std::isnormal(distance) && std::isnormal(stretch)
              ? distance * stretch
              : std::copysign(std::exp(log_offset), distance),
          log_offset};
}

}  // namespace relent::detail::inline losses
