#pragma once

#include <algorithm>
#include <array>
#include <vector>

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

  /// A length that holds the padded input and every patch.
  [[nodiscard]] Index padded_length() const {
    return std::max(padding + input, (output - 1) * stride + (kernel - 1) * dilation + 1);
  }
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
  /// Whether each output reads the input at its own position alone.
  [[nodiscard]] bool is_pointwise() const {
    return std::ranges::all_of(axes, [](const SpatialAxis& axis) {
      return axis.kernel == 1 && axis.stride == 1 && axis.padding == 0;
    });
  }

  /// The offsets in a padded channel of `coordinate(axis, i)` for i below `count`, in row-major
  /// order, if adjacent elements are `spacing` apart.
  template <class Coordinate>
  [[nodiscard]] std::vector<Index> padded_grid(Index SpatialAxis::*count,
                                               const Coordinate& coordinate,
                                               Index spacing = 1) const {
    std::vector<Index> places{0};
    for (const SpatialAxis& axis : axes) {
      std::vector<Index> finer;
      for (const Index place : places) {
        for (Index i = 0; i < axis.*count; ++i) {
          finer.push_back(place * axis.padded_length() + coordinate(axis, i) * spacing);
        }
      }
      places = std::move(finer);
    }
    return places;
  }
};

}  // namespace relent::detail::inline convolution
