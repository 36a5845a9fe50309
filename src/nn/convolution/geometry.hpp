#pragma once

#include <array>

#include "relent/types.hpp"

namespace relent::detail::inline convolution {

/// The lengths along one axis of a convolution or a pooling. Output i reads the inputs i * stride -
/// padding + k * dilation, for each k below `kernel`.
struct SpatialAxis {
  Index input = 1;   ///< The input's length, without padding.
  Index output = 1;  ///< The output's length.
  Index kernel = 1;  ///< The kernel's length, without dilation.
  Index stride = 1;
  Index padding = 0;
  Index dilation = 1;
};

/// The checked sizes of a convolution. One with fewer than three axes leads with axes of length 1.
struct ConvolutionGeometry {
  Index batch = 1;         ///< The number of examples.
  Index groups = 1;        ///< The number of groups of channels, each convolved on its own.
  Index in_channels = 1;   ///< Per group.
  Index out_channels = 1;  ///< Per group.
  std::array<SpatialAxis, 3> axes = {};  ///< Depth, height and width.

  /// The number of elements in one input channel.
  [[nodiscard]] Index input_size() const { return axes[0].input * axes[1].input * axes[2].input; }
  /// The number of elements in one output channel.
  [[nodiscard]] Index positions() const { return axes[0].output * axes[1].output * axes[2].output; }
  /// The number of elements in one channel of the kernel.
  [[nodiscard]] Index taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }
  /// The size of one output's receptive field, over all its input channels.
  [[nodiscard]] Index patch_size() const { return in_channels * taps(); }
};

}  // namespace relent::detail::inline convolution
