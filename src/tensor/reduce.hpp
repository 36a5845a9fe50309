#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline tensor {

/// A kind of reduction. `max` and `min` propagate NaN, and are infinite over no elements.
enum class ReduceOp { sum, mean, max, min };

/// Reduces x, in doubles, to `shape`, which broadcasts to x's. No gradient is recorded.
Tensor reduce_to(ReduceOp operation, const Tensor& x, const Shape& shape, DType dtype);

}  // namespace relent::detail::inline tensor
