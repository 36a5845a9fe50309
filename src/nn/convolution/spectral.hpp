#pragma once

#include "relent/tensor.hpp"

namespace relent::detail::inline convolution {

/// The spectral convolution of x, plus `addend`, with gradients. `imag` and `addend` may be
/// undefined. The shapes are those of nn::spectral_conv1d to 3d, and have been checked. The
/// tensors share a dtype.
Tensor spectral_convolution(const Tensor& x, const Tensor& real, const Tensor& imag,
                            const Tensor& addend);

}  // namespace relent::detail::inline convolution
