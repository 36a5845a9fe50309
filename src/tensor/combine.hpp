#pragma once

#include "relent/tensor.hpp"

// Functions of two elements, applied with broadcasting. Nothing here is recorded for `backward`.
namespace relent::detail::inline tensor {

enum class Binary {
  add,
  subtract,
  multiply,
  divide,
  /// These two give NaN if either side is NaN.
  maximum,
  minimum,
  /// a - b, but 0 for equal infinities too.
  gap,
  /// 1 if they are equal or both NaN, and otherwise 0.
  same,
  /// The derivative of maximum(a, b) in a: 0, 1/2 or 1.
  share,
  /// a * b, but 0 if either is 0, whatever the other.
  chain,
  /// a / b, but 0 if a is 0, whatever b.
  chain_inverse,
  /// a, but 0 where b <= 0.
  where_positive,
  /// a, but 0 where b >= 0.
  where_negative,
};

Tensor combine(Binary operation, const Tensor& a, const Tensor& b);
/// The number is not rounded to the tensor's dtype: only the results are.
Tensor combine(Binary operation, const Tensor& a, double b);
Tensor combine(Binary operation, double a, const Tensor& b);

/// For two of one shape and dtype. Nothing else may hold the elements of `total`.
void add_in_place(const Tensor& total, const Tensor& term);

}  // namespace relent::detail::inline tensor
