// Sums and extremes over axes. `g` is the upstream gradient.
#include <cmath>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/axes.hpp"
#include "tensor/binary.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"
#include "tensor/reduce.hpp"

namespace relent {

using namespace detail;

namespace {

Tensor sum_or_mean(ReduceOp operation, const Tensor& x, ReductionShape reduction) {
  Tensor out = reduce_to(operation, x, reduction.keepdims_shape, x.dtype());
  node_of(out).shape = std::move(reduction.result);
  const double divisor = operation == ReduceOp::mean ? static_cast<double>(reduction.count) : 1;
  return with_gradient(
      std::move(out), x,
      [x, divisor, keepdims_shape = std::move(reduction.keepdims_shape)](const Tensor& g) {
        return broadcast_to(view_of(divisor == 1 ? g : g / divisor, keepdims_shape), x.shape());
      });
}

void require_elements(std::string_view owner, const Tensor& x, const ReductionShape& reduction) {
  if (reduction.count == 0) {
    refuse(std::string(owner) + ": an axis to reduce is empty in the shape " +
           format_shape(x.shape()));
  }
}

Tensor extreme(std::string_view owner, ReduceOp operation, const Tensor& x, const Axes& axes,
               bool keepdims) {
  const ReductionShape reduction(owner, x.shape(), axes, keepdims);
  require_elements(owner, x, reduction);
  const Tensor best = reduce_to(operation, x, reduction.keepdims_shape, x.dtype());
  return with_gradient(view_of(best, reduction.result), x, [x, best](const Tensor& g) {
    const Tensor is_best = binary_op(BinaryOp::is_equal, x, best);
    const Tensor ties = reduce_to(ReduceOp::sum, is_best, best.shape(), x.dtype());
    return binary_op(BinaryOp::multiply_no_nan, view_of(g, best.shape()) / ties, is_best);
  });
}

/// As in NumPy, a NaN counts as the largest.
template <class T>
Index first_largest(Index n, const T* x, Index stride) {
  Index best = 0;
  for (Index i = 1; i < n && !std::isnan(x[best * stride]); ++i) {
    best = x[i * stride] <= x[best * stride] ? best : i;
  }
  return best;
}

}  // namespace

Tensor sum(const Tensor& x, const Axes& axes, bool keepdims) {
  return sum_or_mean(ReduceOp::sum, x, ReductionShape("sum", x.shape(), axes, keepdims));
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepdims) {
  return sum_or_mean(ReduceOp::mean, x, ReductionShape("mean", x.shape(), axes, keepdims));
}

Tensor var(const Tensor& x, const Axes& axes, bool keepdims) {
  const ReductionShape reduction("var", x.shape(), axes, keepdims);
  const Tensor deviations =
      binary_op(BinaryOp::subtract, x,
                reduce_to(ReduceOp::mean, x, reduction.keepdims_shape, DType::float64));
  const Tensor out =
      reduce_to(ReduceOp::mean, deviations * deviations, reduction.keepdims_shape, x.dtype());
  return with_gradient(view_of(out, reduction.result), x, [deviations, reduction](const Tensor& g) {
    const Tensor wide = view_of(g, reduction.keepdims_shape).to(DType::float64);
    return deviations * (wide * (2 / static_cast<double>(reduction.count)));
  });
}

Tensor max(const Tensor& x, const Axes& axes, bool keepdims) {
  return extreme("max", ReduceOp::max, x, axes, keepdims);
}

Tensor min(const Tensor& x, const Axes& axes, bool keepdims) {
  return extreme("min", ReduceOp::min, x, axes, keepdims);
}

Tensor argmax(const Tensor& x, Index axis) {
  const ReductionShape reduction("argmax", x.shape(), axis, false);
  require_elements("argmax", x, reduction);
  const Shape& shape = x.shape();
  const Index stride =
      size_of({shape.begin() + resolve_axis("argmax", shape, axis) + 1, shape.end()});
  const Index length = reduction.count;
  Tensor out = uninitialised(reduction.result, DType::float64);
  auto* positions = writable<double>(out);
  with_dtype(x.dtype(), [&]<class T>(T) {
    const T* source = elements<T>(x);
    const auto search = [=](Index start, Index n) {
      for (Index i = start; i < start + n; ++i) {
        const T* line = source + i / stride * length * stride + i % stride;
        positions[i] = static_cast<double>(first_largest(length, line, stride));
      }
    };
    parallel_for_chunks(out.size(), search, divide_up(grain_size, length));
  });
  return out;
}

}  // namespace relent
