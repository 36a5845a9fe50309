#pragma once

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

// Pooling and depthwise convolution, with a channel in each lane of a vector. In their geometry,
// each of the `groups` is one channel in and one out.
namespace relent::detail::inline convolution {

enum class WindowOperation { maximum, average, weighted_sum };

/// Whether the geometry is of that kind, with enough channels and a window of a usual size.
bool suits_across_channels(const ConvolutionGeometry& geometry);

/// `weight` and `bias` are for a weighted sum, and may be undefined.
void across_channels_forward(WindowOperation operation, const ConvolutionGeometry& geometry,
                             const Tensor& x, const Tensor& weight, const Tensor& bias,
                             const Tensor& out);
/// Fills those of the new tensors `grad_*` that are defined. The last two are so together.
void across_channels_backward(WindowOperation operation, const ConvolutionGeometry& geometry,
                              const Tensor& x, const Tensor& weight, const Tensor& upstream,
                              const Tensor& grad_x, const Tensor& grad_weight,
                              const Tensor& grad_bias);

}  // namespace relent::detail::inline convolution
