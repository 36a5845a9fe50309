#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline tensor {

/// The extremes are NaN if an element is, and infinite if there is none.
enum class Fold { sum, mean, max, min };

/// Reduces x, in doubles, to a constant of a shape that broadcasts to that of x.
Tensor fold(Fold operation, const Tensor& x, const Shape& shape, DType dtype);

}  // namespace relent::detail::inline tensor
