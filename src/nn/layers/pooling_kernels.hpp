#pragma once

#include <array>

#include "relent/tensor.hpp"

namespace relent::detail::inline layers {

/// Every window holds at least one element of the input.
struct PooledAxis {
  Index length = 1;
  Index windows = 1;
  Index kernel = 1;
  Index stride = 1;
  Index padding = 0;
};

/// What is done to each plane, which is one channel of one example.
struct PoolingPlan {
  /// Otherwise the mean.
  bool takes_maximum = true;
  /// Depth, height and width. Those that a layer lacks have the length 1.
  std::array<PooledAxis, 3> axes{};

  [[nodiscard]] Index inputs() const { return axes[0].length * axes[1].length * axes[2].length; }
  [[nodiscard]] Index outputs() const {
    return axes[0].windows * axes[1].windows * axes[2].windows;
  }
};

/// Fills `out`, which is fresh and has the dtype of x.
void pool(const PoolingPlan& plan, const Tensor& x, const Tensor& out);

/// The gradient in x. It finds the maxima again, so the forward pass stores nothing.
Tensor pooling_gradient(const PoolingPlan& plan, const Tensor& x, const Tensor& upstream);

}  // namespace relent::detail::inline layers
