// Sums and extremes over axes. In a gradient, `g` is the gradient in the result.
#include <cmath>
#include <string>
#include <utility>

#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/axes.hpp"
#include "tensor/combine.hpp"
#include "tensor/derivative.hpp"
#include "tensor/fold.hpp"
#include "tensor/pieces.hpp"

namespace relent {

using namespace detail;

namespace {

Tensor total(Fold operation, const Tensor& x, Reduction reduction) {
  Tensor out = fold(operation, x, reduction.kept, x.dtype());
  node_of(out).shape = std::move(reduction.result);
  const double divisor = operation == Fold::mean ? static_cast<double>(reduction.count) : 1;
  return with_gradient(
      std::move(out), x, [x, divisor, kept = std::move(reduction.kept)](const Tensor& g) {
        return broadcast_to(view_of(divisor == 1 ? g : g / divisor, kept), x.shape());
      });
}

void require_elements(std::string_view owner, const Tensor& x, const Reduction& reduction) {
  if (reduction.count == 0) {
    refuse(std::string(owner) + ": an axis to reduce is empty in the shape " +
           format_shape(x.shape()));
  }
}

Tensor extreme(std::string_view owner, Fold operation, const Tensor& x, const Axes& axes,
               bool keepdims) {
  const Reduction reduction(owner, x.shape(), axes, keepdims);
  require_elements(owner, x, reduction);
  const Tensor best = fold(operation, x, reduction.kept, x.dtype());
  return with_gradient(view_of(best, reduction.result), x, [x, best](const Tensor& g) {
    const Tensor is_best = combine(Binary::same, x, best);
    const Tensor ties = fold(Fold::sum, is_best, best.shape(), x.dtype());
    return combine(Binary::chain, view_of(g, best.shape()) / ties, is_best);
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
  return total(Fold::sum, x, Reduction("sum", x.shape(), axes, keepdims));
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepdims) {
  return total(Fold::mean, x, Reduction("mean", x.shape(), axes, keepdims));
}

Tensor var(const Tensor& x, const Axes& axes, bool keepdims) {
  const Reduction reduction("var", x.shape(), axes, keepdims);
  const Tensor deviations =
      combine(Binary::subtract, x, fold(Fold::mean, x, reduction.kept, DType::float64));
  const Tensor out = fold(Fold::mean, deviations * deviations, reduction.kept, x.dtype());
  return with_gradient(view_of(out, reduction.result), x, [deviations, reduction](const Tensor& g) {
    const Tensor wide = view_of(g, reduction.kept).to(DType::float64);
    return deviations * (wide * (2 / static_cast<double>(reduction.count)));
  });
}

Tensor max(const Tensor& x, const Axes& axes, bool keepdims) {
  return extreme("max", Fold::max, x, axes, keepdims);
}

Tensor min(const Tensor& x, const Axes& axes, bool keepdims) {
  return extreme("min", Fold::min, x, axes, keepdims);
}

Tensor argmax(const Tensor& x, Index axis) {
  const Reduction reduction("argmax", x.shape(), axis, false);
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
    for_pieces_in_parallel(out.size(), search, count_pieces(piece_size, length));
  });
  return out;
}

}  // namespace relent
