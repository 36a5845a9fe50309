#include "nn/convolution/im2col.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/divide_up.hpp"

namespace relent::detail::inline convolution {
namespace {

/// Output positions that differ in the last axis alone.
struct Line {
  Index plane;
  Index row;
  Index begin;
  Index end;
  /// The matrix column of `begin`.
  Index column;
};

std::vector<Line> lines_of(const ConvolutionGeometry& geometry, Index first, Index count) {
  const Index height = geometry.axes[1].output;
  const Index width = geometry.axes[2].output;
  std::vector<Line> lines;
  for (Index column = 0; column < count;) {
    const Index line = (first + column) / width;
    const Index begin = (first + column) % width;
    const Index length = std::min(width - begin, count - column);
    lines.push_back({line / height, line % height, begin, begin + length, column});
    column += length;
  }
  return lines;
}

/// The input that one tap meets at each output of an axis.
class Tap {
 public:
  Tap(const SpatialAxis& axis, Index k)
      : stride_(axis.stride),
        shift_(k * axis.dilation - axis.padding),
        begin_(first_to_reach(0)),
        end_(first_to_reach(axis.input)) {}

  [[nodiscard]] Index input(Index output) const { return output * stride_ + shift_; }
  /// The outputs at which it is not on the padding.
  [[nodiscard]] Index begin() const { return begin_; }
  [[nodiscard]] Index end() const { return end_; }
  [[nodiscard]] bool is_inside(Index output) const { return output >= begin_ && output < end_; }

 private:
  [[nodiscard]] Index first_to_reach(Index input) const {
    return divide_up(std::max<Index>(input - shift_, 0), stride_);
  }

  Index stride_;
  Index shift_;
  Index begin_;
  Index end_;
};

using UnitStride = std::integral_constant<Index, 1>;

}  // namespace

void Im2colMap::set_positions(Index first_position, Index count) {
  for (std::vector<Run>& list : runs_) {
    list.clear();
  }
  const auto& [depth, height, width] = geometry_.axes;
  const std::vector<Line> lines = lines_of(geometry_, first_position, count);
  Index covered = 0;
  for (Index tap = 0; tap < geometry_.taps(); ++tap) {
    const Tap z(depth, tap / width.kernel / height.kernel);
    const Tap y(height, tap / width.kernel % height.kernel);
    const Tap x(width, tap % width.kernel);
    for (const Line& line : lines) {
      const Index begin = std::max(line.begin, x.begin());
      const Index length = std::min(line.end, x.end()) - begin;
      if (length > 0 && z.is_inside(line.plane) && y.is_inside(line.row)) {
        const Index input_row = z.input(line.plane) * height.input + y.input(line.row);
        add_runs({.patch = tap * row_stride_ + line.column + begin - line.begin,
                  .input = input_row * width.input + x.input(begin)},
                 length);
        covered += length;
      }
    }
  }
  meets_padding_ = covered < count * geometry_.taps();
}

void Im2colMap::add_runs(Run start, Index length) {
  for (Index list = std::ssize(runs_) - 1; length > 0; --list) {
    for (const Index step = Index{1} << list; length >= step; length -= step) {
      runs_[list].push_back(start);
      start.patch += step;
      start.input += step * geometry_.axes[2].stride;
    }
  }
}

/// Calls `move(patch, input, length, stride)` with the length, and a stride of 1, as constants.
template <class Move>
void Im2colMap::for_each_run(const Move& move) const {
  const auto walk = [&]<std::size_t... List>(auto stride, std::index_sequence<List...>) {
    for (Index channel = 0; channel < geometry_.in_channels; ++channel) {
      const Index patch = channel * geometry_.taps() * row_stride_;
      const Index input = channel * geometry_.input_size();
      const auto walk_list = [=](const std::vector<Run>& list, auto length) {
        for (const Run run : list) {
          move(patch + run.patch, input + run.input, length, stride);
        }
      };
      (walk_list(runs_[List], std::integral_constant<Index, Index{1} << List>()), ...);
    }
  };
  constexpr auto lists = std::make_index_sequence<std::tuple_size_v<decltype(runs_)>>();
  if (const Index stride = geometry_.axes[2].stride; stride == 1) {
    walk(UnitStride(), lists);
  } else {
    walk(stride, lists);
  }
}

template <class T>
void Im2colMap::unfold(const T* channels, T* patches) const {
  for_each_run([=]<class Stride>(Index patch, Index input, auto length, Stride stride) {
    if constexpr (std::is_same_v<Stride, UnitStride>) {
      std::memcpy(patches + patch, channels + input, length * sizeof(T));
    } else {
#pragma GCC unroll 16
      for (Index i = 0; i < length.value; ++i) {
        patches[patch + i] = channels[input + i * stride];
      }
    }
  });
}

template <class T>
void Im2colMap::fold(const T* patches, T* channels) const {
  for_each_run([=]<class Length>(Index patch, Index input, Length, auto stride) {
    // With every load before the first store, it is vectorised without a test for overlap.
    std::array<T, Length::value> sums;
#pragma GCC unroll 16
    for (Index i = 0; i < Length::value; ++i) {
      sums[i] = channels[input + i * stride] + patches[patch + i];
    }
#pragma GCC unroll 16
    for (Index i = 0; i < Length::value; ++i) {
      channels[input + i * stride] = sums[i];
    }
  });
}

template void Im2colMap::unfold(const float*, float*) const;
template void Im2colMap::unfold(const double*, double*) const;
template void Im2colMap::fold(const float*, float*) const;
template void Im2colMap::fold(const double*, double*) const;

}  // namespace relent::detail::inline convolution
