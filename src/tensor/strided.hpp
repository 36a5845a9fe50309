#pragma once

#include <algorithm>
#include <vector>

#include "relent/tensor.hpp"

// Tensors are contiguous, so broadcasting, transposing and slicing walk over them with strides.
namespace relent::detail::inline tensor {

/// The elements from one position to the next along each axis.
using Strides = std::vector<Index>;

Strides contiguous_strides(const Shape& shape);

/// Goes through a shape in row-major order, and through two strided arrays with it, in runs that
/// are as long as their layouts allow.
class Walk {
 public:
  struct Axis {
    Index length;
    Index step_a;
    Index step_b;
  };

  Walk(const Shape& shape, const Strides& a, const Strides& b);

  /// The axis that runs lie along.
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
        a += rest % axes_[k].length * axes_[k].step_a;
        b += rest % axes_[k].length * axes_[k].step_b;
        rest /= axes_[k].length;
      }
      for (; row < outer.length && start < end; ++row, a += outer.step_a, b += outer.step_b) {
        const Index n = std::min(inner.length - column, end - start);
        body(start, n, a + column * inner.step_a, b + column * inner.step_b);
        start += n;
        column = 0;
      }
    }
  }

 private:
  /// The innermost first, and at least two.
  std::vector<Axis> axes_;
};

/// Some of a tensor's elements, seen as an array of their own.
struct Window {
  const Tensor& tensor;
  Strides strides;
  Index offset = 0;
};

/// Both have the shape `shape` and one dtype. Nobody else may have seen `to` yet.
void copy_window(const Shape& shape, const Window& from, const Window& to);
/// A constant with the window's elements.
Tensor gathered(const Shape& shape, const Window& from);

}  // namespace relent::detail::inline tensor
