#pragma once

#include <string_view>

#include "tensor/strided.hpp"

// NumPy's broadcasting: shapes are aligned at their last axes, and a length of 1 is repeated.
namespace relent::detail::inline tensor {

/// The shape that a and b broadcast to. If none, throws a message with `owner` and both shapes.
Shape broadcast_shape(std::string_view owner, const Shape& a, const Shape& b);

bool broadcasts_to(const Shape& shape, const Shape& wanted);

/// The strides that read an array of the shape `from` as one of a broadcast shape with `ndim` axes.
Strides broadcast_strides(const Shape& from, Index ndim);

/// The backward pass of broadcasting: sums a gradient down to `shape` (PyTorch's sum_to_size).
Tensor sum_to(Tensor gradient, const Shape& shape);

}  // namespace relent::detail::inline tensor
