#pragma once

#include "relent/nn/bayesian.hpp"

namespace relent::detail::inline layers {

/// What `linear` would give if each row of x had its own draw of the weights. The outputs are then
/// independent normals, and are drawn as such (Kingma, Salimans and Welling 2015).
/// `bias` may be null.
Tensor draw_linear_outputs(const Tensor& x, const nn::WeightPosterior& weight,
                           const nn::WeightPosterior* bias, Context& context);

}  // namespace relent::detail::inline layers
