#pragma once

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

// A convolution's forward and backward passes. The tensors share a dtype and the batch is not
// empty. Each pass fills its last arguments, which must be newly allocated.
namespace relent::detail::inline convolution {

/// The bias may be undefined.
void convolve(const ConvolutionGeometry& geometry, const Tensor& x, const Tensor& weight,
              const Tensor& bias, const Tensor& out);

void convolution_input_gradient(const ConvolutionGeometry& geometry, const Tensor& weight,
                                const Tensor& upstream, const Tensor& grad_x);

void convolution_weight_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                                  const Tensor& upstream, const Tensor& grad_weight,
                                  const Tensor& grad_bias);

}  // namespace relent::detail::inline convolution
