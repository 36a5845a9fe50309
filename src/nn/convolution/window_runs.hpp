#pragma once

#include <span>
#include <vector>

#include "nn/convolution/geometry.hpp"

namespace relent::detail::inline convolution {

/// The windows of one channel, as runs of adjacent outputs that the padding clips alike.
struct WindowRuns {
  /// An element of the kernel that meets the input.
  struct Element {
    Index input;  ///< Its offset in the channel, for the first output of the run.
    Index tap;    ///< Its offset in the kernel.
  };
  struct Run {
    Index output = 0;
    Index count = 0;
    std::vector<Element> elements{};
  };

  explicit WindowRuns(const ConvolutionGeometry& geometry);

  std::vector<Run> runs;
  Index stride;  ///< From one input to the next, within a run.
};

/// One vector's worth of channels, each position's side by side. Null arrays are not wanted.
template <class T>
struct ChannelPacket {
  const T* x = nullptr;
  const T* weights = nullptr;  ///< The taps, and then the bias.
  T* outputs = nullptr;        ///< The result, or its gradient.
  T* grad_x = nullptr;
  T* grad_weights = nullptr;
  Index taps = 0;
};

}  // namespace relent::detail::inline convolution
