#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline tensor {

/// `max` and `min` propagate NaN, and are infinite over no elements.
enum class ReduceOp { sum, mean, max, min };

/// Reduces x to `shape`, which broadcasts to that of x. It accumulates in doubles and records
/// nothing.
Tensor reduce_to(ReduceOp operation, const Tensor& x, const Shape& shape, DType dtype);

}  // namespace relent::detail::inline tensor
