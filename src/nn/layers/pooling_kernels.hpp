#pragma once

#include <array>

#include "nn/convolution/geometry.hpp"
#include "relent/tensor.hpp"

namespace relent::detail::inline layers {

/// How each plane (one channel of one example) is pooled.
struct PoolingPlan {
  /// False means average pooling.
  bool takes_maximum = true;
  /// Depth, height and width, where missing axes have the length 1. There is no dilation, and every
  /// window holds at least one element of the input.
  std::array<SpatialAxis, 3> axes{};

  [[nodiscard]] Index input_size() const { return axes[0].input * axes[1].input * axes[2].input; }
  [[nodiscard]] Index output_size() const {
    return axes[0].output * axes[1].output * axes[2].output;
  }
};

/// Fills `out`, which is newly allocated and has the dtype of x.
void pool(const PoolingPlan& plan, const Tensor& x, const Tensor& out);

/// The gradient of x. It finds the maxima again, so the forward pass stores nothing.
Tensor pooling_gradient(const PoolingPlan& plan, const Tensor& x, const Tensor& upstream);

}  // namespace relent::detail::inline layers
