#pragma once

#include "relent/tensor.hpp"

// Elementwise binary kernels, with broadcasting. Nothing here is recorded for `backward`.
namespace relent::detail::inline tensor {

enum class BinaryOp {
  add,
  subtract,
  multiply,
  divide,
  maximum,          ///< NaN if either operand is NaN.
  minimum,          ///< NaN if either operand is NaN.
  subtract_no_nan,  ///< a - b, but 0 for equal infinities too.
  is_equal,         ///< 1 if a == b or both are NaN, and otherwise 0.
  maximum_grad,     ///< The derivative of maximum(a, b) in a: 0, 1/2 or 1.
  multiply_no_nan,  ///< a * b, but 0 if either is 0, whatever the other.
  xdivy,            ///< a / b, but 0 if a is 0, whatever b.
  where_positive,   ///< a, but 0 where b <= 0.
  where_negative,   ///< a, but 0 where b >= 0.
};

/// Applies `operation` elementwise, with broadcasting. Nothing is recorded for `backward`.
Tensor binary_op(BinaryOp operation, const Tensor& a, const Tensor& b);
/// Applies `operation` to each element and a scalar. Only the results are rounded to the dtype.
Tensor binary_op(BinaryOp operation, const Tensor& a, double b);
/// Applies `operation` to a scalar and each element. Only the results are rounded to the dtype.
Tensor binary_op(BinaryOp operation, double a, const Tensor& b);

/// total += term, for one shape and dtype. No other tensor may share the storage of `total`.
void add_in_place(const Tensor& total, const Tensor& term);

}  // namespace relent::detail::inline tensor
