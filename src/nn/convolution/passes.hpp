#pragma once

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

// A convolution's forward and backward passes. The tensors share a dtype and the batch is not
// empty. Each pass fills its last arguments, which must be newly allocated.
namespace relent::detail::inline convolution {

/// The forward pass: fills `out` with x convolved with `weight`, plus `bias` if it is defined.
void convolve(const ConvolutionGeometry& geometry, const Tensor& x, const Tensor& weight,
              const Tensor& bias, const Tensor& out);
/// Fills those gradients that are defined, given `upstream`, that of the output. The weight's and
/// the bias's are defined together.
void convolution_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                           const Tensor& weight, const Tensor& upstream, const Tensor& grad_x,
                           const Tensor& grad_weight, const Tensor& grad_bias);

}  // namespace relent::detail::inline convolution
