#pragma once

#include <algorithm>
#include <vector>

#include "relent/tensor.hpp"

// Tensors are contiguous, so broadcasting, transposing and slicing walk over them with strides.
namespace relent::detail::inline tensor {

/// The distance, in elements, between neighbours along each axis.
using Strides = std::vector<Index>;

Strides contiguous_strides(const Shape& shape);

/// Iterates over two strided arrays of one shape in row-major order. Like NumPy's nditer, it
/// coalesces axes, so that each run (inner loop) is as long as the layouts allow.
class StridedIterator {
 public:
  struct Axis {
    Index length;
    Index stride_a;  ///< The step along this axis in the first array, in elements.
    Index stride_b;  ///< The step along this axis in the second array, in elements.
  };

  StridedIterator(const Shape& shape, const Strides& a, const Strides& b);

  /// The innermost axis after coalescing, along which each inner loop runs.
  [[nodiscard]] const Axis& run() const { return axes_[0]; }

  /// Calls `body(position, n, offset_a, offset_b)` for runs that cover `count` positions.
  template <class Body>
  void for_each_run(Index start, Index count, const Body& body) const {
    const Axis inner = axes_[0];
    const Axis outer = axes_[1];
    const Index end = start + count;
    while (start < end) {
      Index a = 0;
      Index b = 0;
      Index rest = start / inner.length;
      Index column = start % inner.length;
      Index row = rest % outer.length;
      for (std::size_t k = 1; k < axes_.size(); ++k) {
        a += rest % axes_[k].length * axes_[k].stride_a;
        b += rest % axes_[k].length * axes_[k].stride_b;
        rest /= axes_[k].length;
      }
      for (; row < outer.length && start < end; ++row, a += outer.stride_a, b += outer.stride_b) {
        const Index n = std::min(inner.length - column, end - start);
        body(start, n, a + column * inner.stride_a, b + column * inner.stride_b);
        start += n;
        column = 0;
      }
    }
  }

 private:
  std::vector<Axis> axes_;  ///< The coalesced axes, at least two, the innermost first.
};

/// Some of a tensor's elements, seen as an array of their own.
struct StridedView {
  const Tensor& tensor;
  Strides strides;
  Index offset = 0;  ///< The index in `tensor` of the view's first element.
};

/// Copies `from` to `to`, whose tensor is newly allocated. Both have this shape and one dtype.
void copy_strided(const Shape& shape, const StridedView& from, const StridedView& to);
/// Copies a view into a new, detached tensor.
Tensor contiguous_copy(const Shape& shape, const StridedView& from);

/// A copy of x with its last two axes swapped, which gives `shape`.
Tensor transposed_matrices(const Tensor& x, const Shape& shape);

}  // namespace relent::detail::inline tensor
