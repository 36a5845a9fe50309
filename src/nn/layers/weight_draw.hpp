#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline layers {

/// The reparameterization trick, fused into one graph node: mu + softplus(rho) * eps with fresh
/// standard normal eps. `mu` and `rho` have the same shape and dtype.
Tensor draw_weights(const Tensor& mu, const Tensor& rho, Context& context);

}  // namespace relent::detail::inline layers
