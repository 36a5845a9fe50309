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

  /// Rebuilds the map for `count` output positions from `first_position` on.
  void set_positions(Index first_position, Index count);
  /// Whether any of the mapped patches overlaps the padding.
  [[nodiscard]] bool meets_padding() const { return meets_padding_; }

  /// im2col: copies one group of one example into `patches`. Padding entries are left unwritten.
  template <class T>
  void unfold(const T* channels, T* patches) const;
  /// col2im, the transpose: adds each entry to the input that it stands for.
  template <class T>
  void fold(const T* patches, T* channels) const;

 private:
  /// Where a run of adjacent matrix entries starts, and its first input, for the first channel.
  struct Run {
    Index patch;  ///< The offset in the matrix of patches.
    Index input;  ///< The offset in the input channel.
  };

  void add_runs(Run start, Index length);  ///< Adds a run to `runs_`, in power-of-two pieces.
  /// Calls `move(patch_offset, input_offset, length, stride)` for each run of each channel.
  template <class Move>
  void for_each_run(const Move& move) const;

  ConvolutionGeometry geometry_;
  Index row_stride_;  ///< The distance, in elements, between rows of the matrix of patches.
  /// The runs in list i are 2^i long. A length that the compiler knows is copied without a loop.
  std::array<std::vector<Run>, 5> runs_;
  bool meets_padding_ = false;  ///< Whether any mapped patch overlaps the padding.
};

}  // namespace relent::detail::inline convolution
