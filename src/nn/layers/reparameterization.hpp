#pragma once

#include "relent/nn/bayesian.hpp"

namespace relent::detail::inline layers {

/// The reparameterization trick, fused into one graph node: mu + softplus(rho) * eps with fresh
/// standard normal eps. `mu` and `rho` have the same shape and dtype.
Tensor draw_weights(const Tensor& mu, const Tensor& rho, Context& context);

/// Local reparameterization (Kingma, Salimans and Welling 2015): what `linear` would give if each
/// row of x had its own draw of the weights. The outputs are then independent normals, and are
/// drawn as such. `bias` may be null.
Tensor draw_linear_outputs(const Tensor& x, const nn::WeightPosterior& weight,
                           const nn::WeightPosterior* bias, Context& context);

}  // namespace relent::detail::inline layers
