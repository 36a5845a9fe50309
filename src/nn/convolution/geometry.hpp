#pragma once

#include <array>

#include "relent/types.hpp"

namespace relent::detail::inline convolution {

/// Output i meets the inputs i * stride - padding + k * dilation, for each k below `kernel`.
struct ConvolutionAxis {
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
  /// The channels of one group.
  Index inputs = 1;
  Index outputs = 1;
  std::array<ConvolutionAxis, 3> axes = {};

  /// The elements of one channel.
  [[nodiscard]] Index input_size() const { return axes[0].input * axes[1].input * axes[2].input; }
  [[nodiscard]] Index positions() const { return axes[0].output * axes[1].output * axes[2].output; }
  [[nodiscard]] Index taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }
  /// The inputs that one output meets.
  [[nodiscard]] Index patch_size() const { return inputs * taps(); }
};

}  // namespace relent::detail::inline convolution
