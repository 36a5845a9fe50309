#pragma once

#include <array>
#include <vector>

#include "nn/convolution/geometry.hpp"

namespace relent::detail::inline convolution {

/// The index map of im2col for a range of output positions. The matrix of patches has a row for
/// each channel and tap (kernel element), and a column for each position. One map serves every
/// channel, group and example, so that edges and strides are worked out once.
class Im2colMap {
 public:
  Im2colMap(const ConvolutionGeometry& geometry, Index row_stride)
      : geometry_(geometry), row_stride_(row_stride) {}

  void set_positions(Index first_position, Index count);
  [[nodiscard]] bool meets_padding() const { return meets_padding_; }

  /// im2col, for one group of one example. Entries that stand for padding are left as they are.
  template <class T>
  void unfold(const T* channels, T* patches) const;
  /// col2im, the transpose: adds each entry to the input that it stands for.
  template <class T>
  void fold(const T* patches, T* channels) const;

 private:
  /// Where a run of adjacent matrix entries starts, and its first input, for the first channel.
  struct Run {
    Index patch;
    Index input;
  };

  void add_runs(Run start, Index length);
  template <class Move>
  void for_each_run(const Move& move) const;

  ConvolutionGeometry geometry_;
  Index row_stride_;
  /// The runs in list i are 2^i long. A length that the compiler knows is copied without a loop.
  std::array<std::vector<Run>, 5> runs_;
  bool meets_padding_ = false;
};

}  // namespace relent::detail::inline convolution
