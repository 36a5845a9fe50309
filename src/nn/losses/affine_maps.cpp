#include "nn/losses/affine_maps.hpp"

#include <algorithm>
#include <cmath>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "nn/losses/mc_kernels.hpp"

namespace relent::detail::inline losses {

void AffineMaps::assign(Index count, Index entries, const double* shift, const double* log_scale) {
  Direction& forward = directions_[0];
  Direction& back = directions_[1];
  for (Index i = 0; i < count; ++i) {
    forward.pivot[i] = 0;
    forward.log_scale[i] = log_scale[i];
    back.pivot[i] = shift[i];
    back.log_scale[i] = -log_scale[i];
  }
  for (Direction& direction : directions_) {
    exp_each(count, direction.log_scale, direction.scale);
    for (Batch* array : {&direction.pivot, &direction.scale, &direction.log_scale}) {
      for (Index filled = count; filled < entries; filled *= 2) {
        std::copy_n(*array + 0, std::min(filled, entries - filled), *array + filled);
      }
    }
  }
  all_well_scaled_ = true;
  for (Index i = 0; i < count; ++i) {
    all_well_scaled_ = all_well_scaled_ && is_well_scaled(i);
  }
}

bool AffineMaps::is_well_scaled(Index entry) const {
  const Direction& forward = of(Source::p);
  return std::abs(forward.log_scale[entry]) < 300 &&
         forward.scale[entry] > 0x1p-36 * std::abs(pivot(Source::q)[entry]);
}

void AffineMaps::apply(Source from, const Column& points, Index n, Column& out) const {
  if (!all_well_scaled_) {
    for (Index i = 0; i < n; ++i) {
      set_point(out, i, apply(from, point_at(points, i), i));
    }
    return;
  }
  const Direction& map = of(from);
  const double* zeros = pivot(Source::p);
  out.form = points.form;
  affine_each(n, points.x, map.pivot, map.scale, pivot(opposite(from)), out.x);
  if (points.form != Column::Form::plain) {
    affine_each(n, points.origin, map.pivot, map.scale, pivot(opposite(from)), out.origin);
    affine_each(n, points.offset, zeros, map.scale, zeros, out.offset);
  }
  if (points.form == Column::Form::anchored_with_log) {
    for (Index i = 0; i < n; ++i) {
      out.log_offset[i] = points.log_offset[i] + map.log_scale[i];
    }
  }
}

Point AffineMaps::apply(Source from, const Point& point, Index entry) const {
  const Direction& map = of(from);
  const double scale = map.scale[entry];
  const double target = pivot(opposite(from))[entry];
  const double lead = point.origin - map.pivot[entry];
  if (is_well_scaled(entry)) {
    return {target + lead * scale, point.offset * scale, point.log_offset + map.log_scale[entry]};
  }
  const bool is_offset_alone = lead == 0 || std::isinf(point.offset);
  const double distance = is_offset_alone ? point.offset : lead + point.offset;
  const double log_offset =
      (is_offset_alone ? point.log_offset : std::log(std::abs(distance))) + map.log_scale[entry];
  return {target,
          std::isnormal(distance) && std::isnormal(scale)
              ? distance * scale
              : std::copysign(std::exp(log_offset), distance),
          log_offset};
}

}  // namespace relent::detail::inline losses
