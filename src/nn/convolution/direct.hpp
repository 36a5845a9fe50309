#pragma once

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

// The passes of a convolution with many channels, which unfold no patches. Each returns false, and
// does nothing, for a geometry that does not suit it. The arguments are those in passes.hpp.
namespace relent::detail::inline convolution {

bool convolve_directly(const ConvolutionGeometry& geometry, const Tensor& x, const Tensor& weight,
                       const Tensor& bias, const Tensor& out);
bool direct_input_gradient(const ConvolutionGeometry& geometry, const Tensor& weight,
                           const Tensor& upstream, const Tensor& grad_x);
bool direct_weight_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                             const Tensor& upstream, const Tensor& grad_weight,
                             const Tensor& grad_bias);

}  // namespace relent::detail::inline convolution
