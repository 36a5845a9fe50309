#include "tensor/reduce.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "math/batch.hpp"
#include "math/constants.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

#include <hwy/foreach_target.h>

#include "math/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline tensor {
namespace {

template <ReduceOp Operation>
HWY_INLINE double reduce_step(double total, double x) {
  if constexpr (Operation == ReduceOp::sum) {
    return total + x;
  } else {
    return (Operation == ReduceOp::max ? x > total : x < total) || std::isnan(x) ? x : total;
  }
}

template <ReduceOp Operation>
HWY_INLINE V reduce_step(V total, V x) {
  if constexpr (Operation == ReduceOp::sum) {
    return total + x;
  } else {
    return select(hn::Or(Operation == ReduceOp::max ? x > total : x < total, hn::IsNaN(x)), x,
                  total);
  }
}

HWY_INLINE V widened(const double* x) { return load(x); }
HWY_INLINE V widened(const float* x) {
  return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, hn::ScalableTag<double>>(), x));
}

template <ReduceOp Operation>
constexpr double identity = Operation == ReduceOp::sum   ? 0
                            : Operation == ReduceOp::max ? -infinity
                                                         : infinity;

template <ReduceOp Operation, class T>
HWY_INLINE double reduce_contiguous(Index n, const T* x) {
  // The count is the same on every instruction set, so that the order of the additions is too.
  constexpr Index accumulators = 32;
  double total = identity<Operation>;
  Index i = 0;
  if (n >= accumulators) {
    V totals[accumulators / lanes];
    for (Index k = 0; k < accumulators / lanes; ++k) {
      totals[k] = widened(x + k * lanes);
    }
    for (i = accumulators; i + accumulators <= n; i += accumulators) {
      for (Index k = 0; k < accumulators / lanes; ++k) {
        totals[k] = reduce_step<Operation>(totals[k], widened(x + i + k * lanes));
      }
    }
    std::array<double, accumulators> parts;
    for (Index k = 0; k < accumulators / lanes; ++k) {
      store(totals[k], parts.data() + k * lanes);
    }
    for (const double part : parts) {
      total = reduce_step<Operation>(total, part);
    }
  }
  for (; i < n; ++i) {
    total = reduce_step<Operation>(total, x[i]);
  }
  return total;
}

template <ReduceOp Operation, class T>
void reduce_rows(Index rows, Index stride, Index width, const T* x, double* out) {
  if (stride == 1) {
    *out = reduce_contiguous<Operation>(rows, x);
    return;
  }
  std::fill_n(out, width, identity<Operation>);
  for (Index row = 0; row < rows; ++row) {
    const T* line = x + row * stride;
    Index i = 0;
    for (; i + lanes <= width; i += lanes) {
      store(reduce_step<Operation>(load(out + i), widened(line + i)), out + i);
    }
    for (; i < width; ++i) {
      out[i] = reduce_step<Operation>(out[i], line[i]);
    }
  }
}

template <class T>
auto rows_kernel(ReduceOp operation) {
  return operation == ReduceOp::max   ? &reduce_rows<ReduceOp::max, T>
         : operation == ReduceOp::min ? &reduce_rows<ReduceOp::min, T>
                                      : &reduce_rows<ReduceOp::sum, T>;
}

}  // namespace

auto float_rows_kernel(ReduceOp operation) { return rows_kernel<float>(operation); }
auto double_rows_kernel(ReduceOp operation) { return rows_kernel<double>(operation); }

}  // namespace relent::detail::HWY_NAMESPACE::inline tensor
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline tensor {

HWY_EXPORT(float_rows_kernel);
HWY_EXPORT(double_rows_kernel);

namespace {

auto kernel_for(ReduceOp operation, float) {
  return HWY_DYNAMIC_DISPATCH(float_rows_kernel)(operation);
}
auto kernel_for(ReduceOp operation, double) {
  return HWY_DYNAMIC_DISPATCH(double_rows_kernel)(operation);
}

/// An array of three axes, of which the middle one is reduced.
struct Layout {
  Index outer = 1;
  Index length = 1;
  Index inner = 1;
};

/// Work is cut into tiles of about `grain_size` elements. Where the middle axis spans several,
/// their results are reduced in turn, which also keeps the rounding errors of long sums small.
Tensor reduce_middle_axis(ReduceOp operation, const Tensor& x, Layout layout, double divisor,
                          const Shape& shape, DType dtype) {
  const Index width = std::min(layout.inner, batch_size);
  const Index height = std::clamp<Index>(layout.length, 1, grain_size / width);
  const Index across = divide_up(layout.inner, width);
  const Index down = std::max<Index>(divide_up(layout.length, height), 1);
  Tensor out = down > 1 ? uninitialised({layout.outer, down, layout.inner}, DType::float64)
                        : uninitialised(shape, dtype);
  const double divide_by = down > 1 ? 1 : divisor;
  const bool is_narrow = out.dtype() == DType::float32;
  void* const result = writable<void>(out);
  with_dtype(x.dtype(), [&]<class T>(T type) {
    const auto kernel = kernel_for(operation, type);
    const T* const source = elements<T>(x);
    const auto reduce_tiles = [&](Index first, Index count) {
      Batch totals;
      Index block = first / (across * down);
      Index band = first / across % down;
      Index column = first % across * width;
      for (Index tile = 0; tile < count; ++tile) {
        const Index n = std::min(width, layout.inner - column);
        const Index rows = std::min(height, layout.length - band * height);
        const Index from = (block * layout.length + band * height) * layout.inner + column;
        kernel(rows, layout.inner, n, rows > 0 ? source + from : source, totals);
        if (divide_by != 1) {
          std::for_each_n(totals + 0, n, [=](double& total) { total /= divide_by; });
        }
        const Index to = (block * down + band) * layout.inner + column;
        if (is_narrow) {
          std::copy_n(totals + 0, n, static_cast<float*>(result) + to);
        } else {
          std::copy_n(totals + 0, n, static_cast<double*>(result) + to);
        }
        column += width;
        if (column >= layout.inner) {
          column = 0;
          band = band + 1 < down ? band + 1 : 0;
          block += band == 0 ? 1 : 0;
        }
      }
    };
    parallel_for_chunks(layout.outer * down * across, reduce_tiles, grain_size / (width * height));
  });
  layout.length = down;
  return down > 1 ? reduce_middle_axis(operation, out, layout, divisor, shape, dtype) : out;
}

}  // namespace

Tensor reduce_to(ReduceOp operation, const Tensor& x, const Shape& shape, DType dtype) {
  const Index size = size_of(shape);
  if (size == 0) {
    return uninitialised(shape, dtype);
  }
  const Index count = x.size() / size;
  const double divisor = operation == ReduceOp::mean ? static_cast<double>(count) : 1;
  if (count <= 1 || size == 1) {
    return reduce_middle_axis(operation, x, {1, count, size}, divisor, shape, dtype);
  }
  const Shape& from = x.shape();
  const Index added = x.ndim() - std::ssize(shape);
  const auto is_kept = [&](Index k) { return (k < added ? 1 : shape[k - added]) == from[k]; };

  // Each run of neighbouring reduced axes takes a pass, the last run first.
  Tensor rest = x;
  Layout layout;
  for (Index k = x.ndim() - 1;;) {
    for (; is_kept(k); --k) {
      layout.inner *= from[k];
    }
    for (layout.length = 1; k >= 0 && (!is_kept(k) || from[k] == 1); --k) {
      layout.length *= from[k];
    }
    layout.outer = rest.size() / (layout.length * layout.inner);
    if (layout.outer * layout.inner == size) {
      return reduce_middle_axis(operation, rest, layout, divisor, shape, dtype);
    }
    rest = reduce_middle_axis(operation, rest, layout, 1, {layout.outer, layout.inner},
                              DType::float64);
  }
}

}  // namespace relent::detail::inline tensor
#endif
