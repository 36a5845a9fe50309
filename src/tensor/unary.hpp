#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline tensor {

enum class Unary {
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

/// A function of each element, with its gradient. `c` is its exponent, slope or scale, if it has
/// one.
Tensor unary(Unary function, const Tensor& x, double c = 0);

}  // namespace relent::detail::inline tensor
