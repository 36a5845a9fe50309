#pragma once

#include <array>
#include <vector>

#include "nn/convolution/geometry.hpp"

namespace relent::detail::inline convolution {

/// Where the inputs lie in the matrix of patches for a run of output positions. That matrix has a
/// row for each channel and tap of the kernel, and a column for each position. One map serves every
/// channel, group and example, so that edges and strides are worked out once.
class PatchMap {
 public:
  PatchMap(const ConvolutionGeometry& geometry, Index row_stride)
      : geometry_(geometry), row_stride_(row_stride) {}

  void cover(Index first_position, Index count);
  [[nodiscard]] bool meets_padding() const { return meets_padding_; }

  /// Copies from one group of one example. Entries that stand for padding are left as they are.
  template <class T>
  void unfold(const T* channels, T* patches) const;
  /// The transpose: adds each entry to the input that it stands for.
  template <class T>
  void fold(const T* patches, T* channels) const;

 private:
  /// The start of some neighbours in a row of the matrix, for the first channel.
  struct Run {
    Index patch;
    Index input;
  };

  void add_runs(Run start, Index length);
  template <class Move>
  void for_each_run(const Move& move) const;

  ConvolutionGeometry geometry_;
  Index row_stride_;
  /// Those in list i are 2^i long. A length that the compiler knows is moved without a loop.
  std::array<std::vector<Run>, 5> runs_;
  bool meets_padding_ = false;
};

}  // namespace relent::detail::inline convolution
