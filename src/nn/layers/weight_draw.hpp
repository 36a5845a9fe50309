#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline layers {

/// mu + softplus(rho) * eps with fresh standard normal eps, as one node. The two have the same
/// shape and dtype.
Tensor draw_weights(const Tensor& mu, const Tensor& rho, Context& context);

}  // namespace relent::detail::inline layers
