#pragma once

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

// Behind a maximum over 2 x 2 windows, at least three quarters of the upstream gradient are zeros,
// and ReLU adds more. Here the gradients are made from the other elements alone.
namespace relent::detail::inline convolution {

/// Whether this way can take these sizes, and is the faster one for this upstream.
bool suits_sparse_gradients(const ConvolutionGeometry& geometry, const Tensor& upstream);

/// Fills the gradients as those of passes.hpp do. `in_x` may be undefined.
void sparse_convolution_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                                  const Tensor& weight, const Tensor& upstream, const Tensor& in_x,
                                  const Tensor& in_weight, const Tensor& in_bias);

}  // namespace relent::detail::inline convolution
