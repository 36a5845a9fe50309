#pragma once

#include <array>

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

namespace relent::detail::inline layers {

/// How each plane (one channel of one example) is pooled.
struct PoolingPlan {
  bool takes_maximum = true;  ///< True for max pooling, false for average pooling.
  /// Depth, height and width, where missing axes have the length 1. There is no dilation, and every
  /// window holds at least one element of the input.
  std::array<SpatialAxis, 3> axes{};

  /// The number of elements in one channel of one example, before pooling.
  [[nodiscard]] Index input_size() const { return axes[0].input * axes[1].input * axes[2].input; }
  [[nodiscard]] Index output_size() const {
    return axes[0].output * axes[1].output * axes[2].output;
  }
};

/// Writes the max or average pooling of x to `out`, which is newly allocated with x's dtype.
void pool(const PoolingPlan& plan, const Tensor& x, const Tensor& out);

/// The gradient of x. It finds the maxima again, so the forward pass stores nothing.
Tensor pooling_gradient(const PoolingPlan& plan, const Tensor& x, const Tensor& upstream);

}  // namespace relent::detail::inline layers
