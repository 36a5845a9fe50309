#pragma once

#include <array>

#include "relent/types.hpp"

namespace relent::detail::inline convolution {

/// The lengths along one axis of a convolution or a pooling. Output i reads the inputs i * stride -
/// padding + k * dilation, for each k below `kernel`.
struct SpatialAxis {
  Index input = 1;
  Index output = 1;
  Index kernel = 1;
  Index stride = 1;
  Index padding = 0;
  Index dilation = 1;
};

/// The checked sizes of a convolution. One with fewer than three axes leads with axes of length 1.
struct ConvolutionGeometry {
  Index batch = 1;
  Index groups = 1;
  /// Both counts of channels are per group.
  Index in_channels = 1;
  Index out_channels = 1;
  std::array<SpatialAxis, 3> axes = {};

  /// The elements of one input channel, of one output channel, and of one channel of the kernel.
  [[nodiscard]] Index input_size() const { return axes[0].input * axes[1].input * axes[2].input; }
  [[nodiscard]] Index positions() const { return axes[0].output * axes[1].output * axes[2].output; }
  [[nodiscard]] Index taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }
  /// The size of one output's receptive field, over all its input channels.
  [[nodiscard]] Index patch_size() const { return in_channels * taps(); }
};

}  // namespace relent::detail::inline convolution
