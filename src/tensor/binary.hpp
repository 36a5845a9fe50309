#pragma once

#include "relent/tensor.hpp"

// Elementwise binary kernels, with broadcasting. Nothing here is recorded for `backward`.
namespace relent::detail::inline tensor {

enum class BinaryOp {
  add,
  subtract,
  multiply,
  divide,
  /// These two give NaN if either side is NaN.
  maximum,
  minimum,
  /// a - b, but 0 for equal infinities too.
  subtract_no_nan,
  /// 1 if they are equal or both NaN, and otherwise 0.
  is_equal,
  /// The derivative of maximum(a, b) in a: 0, 1/2 or 1.
  maximum_grad,
  /// a * b, but 0 if either is 0, whatever the other.
  multiply_no_nan,
  /// a / b, but 0 if a is 0, whatever b.
  xdivy,
  /// a, but 0 where b <= 0.
  where_positive,
  /// a, but 0 where b >= 0.
  where_negative,
};

Tensor binary_op(BinaryOp operation, const Tensor& a, const Tensor& b);
/// The number is not rounded to the tensor's dtype: only the results are.
Tensor binary_op(BinaryOp operation, const Tensor& a, double b);
Tensor binary_op(BinaryOp operation, double a, const Tensor& b);

/// total += term, for one shape and dtype. No other tensor may share the storage of `total`.
void add_in_place(const Tensor& total, const Tensor& term);

}  // namespace relent::detail::inline tensor
