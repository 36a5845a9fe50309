// Tiles of 2 by 2 are pooled a vector at a time, and other usual windows across the planes. The
// rest go an element at a time.
#include "nn/layers/pooling_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "nn/convolution/across_channels.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline layers {
namespace {

/// Calls `body(d, top, bottom, out)` with the offsets of a vector of tiles: in their two rows of
/// the input, and in the output. Rows are short, so the vectors are the widest that fit in one, and
/// the last of a row overlaps its neighbour.
template <class T, std::size_t Width = hn::MaxLanes(hn::ScalableTag<T>()), class Body>
HWY_INLINE void for_each_tile(const PoolingPlan& plan, Index first, Index count, const Body& body) {
  constexpr Index width = Width;
  const SpatialAxis rows = plan.axes[1];
  const SpatialAxis columns = plan.axes[2];
  if constexpr (Width > 1) {
    if (columns.output < width) {
      return for_each_tile<T, Width / 2>(plan, first, count, body);
    }
  }
  const Index depth = plan.axes[0].input;
  for (Index slice = first * depth; slice < (first + count) * depth; ++slice) {
    for (Index row = 0; row < rows.output; ++row) {
      const Index top = (slice * rows.input + 2 * row) * columns.input;
      const Index out = (slice * rows.output + row) * columns.output;
      for (Index next = 0; next < columns.output; next += width) {
        const Index j = std::min(next, columns.output - width);
        body(hn::CappedTag<T, Width>(), top + 2 * j, top + columns.input + 2 * j, out + j);
      }
    }
  }
}

template <class Vector>
HWY_INLINE auto displaces(Vector later, Vector earlier) {
  return hn::Or(later > earlier, hn::IsNaN(later));
}

template <class Vector>
HWY_INLINE Vector winner(Vector earlier, Vector later) {
  return hn::IfThenElse(displaces(later, earlier), later, earlier);
}

template <class D>
struct Pairs {
  HWY_INLINE Pairs(D d, const hn::TFromD<D>* row) { hn::LoadInterleaved2(d, row, left, right); }

  [[nodiscard]] HWY_INLINE hn::Vec<D> largest() const { return winner(left, right); }
  [[nodiscard]] HWY_INLINE hn::Vec<D> sum() const { return left + right; }
  /// Writes `gradient` in the place of the larger of each pair, and 0 in the other.
  HWY_INLINE void route(hn::Vec<D> gradient, hn::TFromD<D>* row) const {
    const auto right_wins = displaces(right, left);
    hn::StoreInterleaved2(hn::IfThenZeroElse(right_wins, gradient),
                          hn::IfThenElseZero(right_wins, gradient), D(), row);
  }

  hn::Vec<D> left;
  hn::Vec<D> right;
};

template <class T>
void tiles_forward(const PoolingPlan& plan, Index first, Index count, const T* x, T* result) {
  const bool takes_maximum = plan.takes_maximum;
  for_each_tile<T>(plan, first, count, [=](auto d, Index top, Index bottom, Index out) HWY_ATTR {
    const Pairs upper(d, x + top);
    const Pairs lower(d, x + bottom);
    hn::StoreU(takes_maximum ? winner(upper.largest(), lower.largest())
                             : (upper.sum() + lower.sum()) * hn::Set(d, T{0.25}),
               d, result + out);
  });
}

template <class T>
void tiles_backward(const PoolingPlan& plan, Index first, Index count, const T* x,
                    const T* upstream, T* gradient) {
  if (4 * plan.output_size() != plan.input_size()) {
    std::fill_n(gradient + first * plan.input_size(), count * plan.input_size(), T{0});
  }
  const bool takes_maximum = plan.takes_maximum;
  for_each_tile<T>(plan, first, count, [=](auto d, Index top, Index bottom, Index out) HWY_ATTR {
    const auto given = hn::LoadU(d, upstream + out);
    if (takes_maximum) {
      const Pairs upper(d, x + top);
      const Pairs lower(d, x + bottom);
      const auto lower_wins = displaces(lower.largest(), upper.largest());
      upper.route(hn::IfThenZeroElse(lower_wins, given), gradient + top);
      lower.route(hn::IfThenElseZero(lower_wins, given), gradient + bottom);
    } else {
      const auto share = given * hn::Set(d, T{0.25});
      hn::StoreInterleaved2(share, share, d, gradient + top);
      hn::StoreInterleaved2(share, share, d, gradient + bottom);
    }
  });
}

}  // namespace

void pool_tiles(const PoolingPlan& plan, Index first, Index count, const Tensor& x,
                const Tensor& out) {
  with_dtype(x.dtype(), [&]<class T>(T) {
    tiles_forward(plan, first, count, elements<T>(x), writable<T>(out));
  });
}

void unpool_tiles(const PoolingPlan& plan, Index first, Index count, const Tensor& x,
                  const Tensor& upstream, const Tensor& gradient) {
  with_dtype(x.dtype(), [&]<class T>(T) {
    tiles_backward(plan, first, count, elements<T>(x), elements<T>(upstream),
                   writable<T>(gradient));
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline layers
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline layers {
namespace {

HWY_EXPORT(pool_tiles);
HWY_EXPORT(unpool_tiles);

bool has_tiles(const PoolingPlan& plan) {
  const auto is_cut_into = [](const SpatialAxis& axis, Index size) {
    return axis.kernel == size && axis.stride == size && axis.padding == 0;
  };
  return is_cut_into(plan.axes[0], 1) && is_cut_into(plan.axes[1], 2) &&
         is_cut_into(plan.axes[2], 2);
}

/// The elements of a window, padding included. The count need not fit in an Index.
double kernel_volume(const PoolingPlan& plan) {
  double volume = 1;
  for (const SpatialAxis& axis : plan.axes) {
    volume *= static_cast<double>(axis.kernel);
  }
  return volume;
}

/// The part of a window that lies in the input.
struct Box {
  Index corner = 0;
  Index slices = 0;
  Index rows = 0;
  Index columns = 0;
  Index slice_stride = 0;
  Index row_stride = 0;

  /// Calls `body(offset)` in row-major order.
  template <class Body>
  void for_each(const Body& body) const {
    for (Index i = 0; i < slices; ++i) {
      for (Index j = 0; j < rows; ++j) {
        const Index start = corner + i * slice_stride + j * row_stride;
        for (Index offset = start; offset < start + columns; ++offset) {
          body(offset);
        }
      }
    }
  }
};

/// Calls `body(box, offset in the output)` for each window of `count` planes.
template <class Body>
void for_each_window(const PoolingPlan& plan, Index first, Index count, const Body& body) {
  // Sets how much of the window is inside, and returns where that starts.
  const auto clip = [](const SpatialAxis& axis, Index window, Index& inside) {
    const Index edge = window * axis.stride - axis.padding;
    const Index start = std::max<Index>(edge, 0);
    inside = std::min(edge + axis.kernel, axis.input) - start;
    return start;
  };
  const auto [depth, height, width] = plan.axes;
  Box box{.slice_stride = height.input * width.input, .row_stride = width.input};
  Index out = first * plan.output_size();
  for (Index plane = first; plane < first + count; ++plane) {
    for (Index i = 0; i < depth.output; ++i) {
      const Index slice = plane * depth.input + clip(depth, i, box.slices);
      for (Index j = 0; j < height.output; ++j) {
        const Index row = slice * height.input + clip(height, j, box.rows);
        for (Index k = 0; k < width.output; ++k) {
          box.corner = row * width.input + clip(width, k, box.columns);
          body(box, out++);
        }
      }
    }
  }
}

/// The first largest element, or the last NaN. The two are kept apart so that no branch depends on
/// the order of the data.
template <class T>
Index offset_of_maximum(const Box& box, const T* x) {
  Index best = box.corner;
  Index last_nan = -1;
  T largest = x[best];
  box.for_each([&](Index offset) {
    const T value = x[offset];
    best += (offset - best) & -static_cast<Index>(value > largest);
    largest = std::max(largest, value);
    last_nan = std::isnan(value) ? offset : last_nan;
  });
  return last_nan < 0 ? best : last_nan;
}

template <class T>
void windows_forward(const PoolingPlan& plan, Index first, Index count, const T* x, T* result) {
  const double volume = kernel_volume(plan);
  for_each_window(plan, first, count, [&](const Box& box, Index out) {
    if (plan.takes_maximum) {
      result[out] = x[offset_of_maximum(box, x)];
    } else {
      double total = 0;
      box.for_each([&](Index offset) { total += x[offset]; });
      result[out] = static_cast<T>(total / volume);
    }
  });
}

template <class T>
void windows_backward(const PoolingPlan& plan, Index first, Index count, const T* x,
                      const T* upstream, T* gradient) {
  const double volume = kernel_volume(plan);
  std::fill_n(gradient + first * plan.input_size(), count * plan.input_size(), T{0});
  for_each_window(plan, first, count, [&](const Box& box, Index out) {
    if (plan.takes_maximum) {
      gradient[offset_of_maximum(box, x)] += upstream[out];
    } else {
      const auto share = static_cast<T>(upstream[out] / volume);
      box.for_each([&](Index offset) { gradient[offset] += share; });
    }
  });
}

/// Calls `body(first, count)` on groups of whole planes, since windows within one may overlap.
template <class Body>
void for_planes_in_parallel(const PoolingPlan& plan, const Tensor& x, const Body& body) {
  parallel_for_chunks(x.size() / plan.input_size(), body, divide_up(grain_size, plan.input_size()));
}

/// The planes as the channels of one example, if they are best pooled so.
std::optional<ConvolutionGeometry> as_channels(const PoolingPlan& plan, const Tensor& x) {
  const ConvolutionGeometry geometry{.groups = x.size() / plan.input_size(), .axes = plan.axes};
  return !has_tiles(plan) && suits_across_channels(geometry) ? std::optional(geometry)
                                                             : std::nullopt;
}

WindowOperation operation_of(const PoolingPlan& plan) {
  return plan.takes_maximum ? WindowOperation::maximum : WindowOperation::average;
}

}  // namespace

void pool(const PoolingPlan& plan, const Tensor& x, const Tensor& out) {
  if (const auto geometry = as_channels(plan, x)) {
    across_channels_forward(operation_of(plan), *geometry, x, {}, {}, out);
    return;
  }
  for_planes_in_parallel(plan, x, [&](Index first, Index count) {
    if (has_tiles(plan)) {
      HWY_DYNAMIC_DISPATCH(pool_tiles)(plan, first, count, x, out);
    } else {
      with_dtype(x.dtype(), [&]<class T>(T) {
        windows_forward(plan, first, count, elements<T>(x), writable<T>(out));
      });
    }
  });
}

Tensor pooling_gradient(const PoolingPlan& plan, const Tensor& x, const Tensor& upstream) {
  Tensor gradient = uninitialised_like(x);
  if (const auto geometry = as_channels(plan, x)) {
    across_channels_backward(operation_of(plan), *geometry, x, {}, upstream, gradient, {}, {});
    return gradient;
  }
  for_planes_in_parallel(plan, x, [&](Index first, Index count) {
    if (has_tiles(plan)) {
      HWY_DYNAMIC_DISPATCH(unpool_tiles)(plan, first, count, x, upstream, gradient);
    } else {
      with_dtype(x.dtype(), [&]<class T>(T) {
        windows_backward(plan, first, count, elements<T>(x), elements<T>(upstream),
                         writable<T>(gradient));
      });
    }
  });
  return gradient;
}

}  // namespace relent::detail::inline layers
#endif
