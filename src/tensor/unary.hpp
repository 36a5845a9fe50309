#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline tensor {

enum class UnaryOp {
  abs,
  square,
  sqrt,
  power,
  exp,
  expm1,
  log,
  log1p,
  sin,
  cos,
  tanh,
  leaky_relu,
  elu,
  gelu,
  silu,
  sigmoid,
  softplus
};

/// Applies `function` elementwise and records its gradient. `c` is its exponent, slope or scale.
Tensor unary_op(UnaryOp function, const Tensor& x, double c = 0);

}  // namespace relent::detail::inline tensor
