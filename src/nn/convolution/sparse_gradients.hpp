#pragma once

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

// A convolution's backward pass that skips the zeros of the upstream gradient. If 2 x 2 max pooling
// follows the layer, at least three quarters are zeros, and ReLU adds more.
namespace relent::detail::inline convolution {

/// Whether the sparse pass supports these sizes, and beats the dense one for this upstream.
bool prefers_sparse_gradients(const ConvolutionGeometry& geometry, const Tensor& upstream);

/// Fills the new tensors `grad_*`, skipping the zeros of `upstream`. `grad_x` may be undefined.
void sparse_convolution_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                                  const Tensor& weight, const Tensor& upstream,
                                  const Tensor& grad_x, const Tensor& grad_weight,
                                  const Tensor& grad_bias);

}  // namespace relent::detail::inline convolution
