#include "nn/convolution/across_channels.hpp"

#include <algorithm>
#include <limits>

#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "math/matrix_product.hpp"
#include "math/transpose.hpp"
#include "nn/convolution/weighted_sums.hpp"
#include "nn/convolution/window_runs.hpp"
#include "tensor/node.hpp"

#include <hwy/foreach_target.h>

#include "math/partial_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline convolution {
namespace {

using WindowElements = std::span<const WindowRuns::Element>;

/// Calls `body(elements, shift of the input, offset of the output, lane)`, in units of numbers.
template <class T, class Body>
HWY_INLINE void for_each_window(const WindowRuns& windows, const Body& body) {
  const Index step = windows.stride * packet_size<T>;
  for (const WindowRuns::Run& run : windows.runs) {
    const WindowElements window = run.elements;
    const Index output = run.output * packet_size<T>;
    for (Index j = 0, count = run.count; j < count; ++j) {
      for (Index lane = 0; lane < packet_size<T>; lane += lanes_of<T>) {
        body(window, j * step + lane, output + j * packet_size<T> + lane, lane);
      }
    }
  }
}

/// The first largest element, or the last NaN, and its place in the window.
template <class T>
HWY_INLINE void find_maximum(WindowElements window, const T* x, Vector<T>& largest,
                             Vector<T>& place) {
  const Tag<T> tag;
  largest = hn::Set(tag, -std::numeric_limits<T>::infinity());
  place = hn::Zero(tag);
  Vector<T> next = place;
  for (const auto& element : window) {
    const Vector<T> value = hn::Load(tag, x + element.input * packet_size<T>);
    const auto wins = hn::Or(value > largest, hn::IsNaN(value));
    largest = hn::IfThenElse(wins, value, largest);
    place = hn::IfThenElse(wins, next, place);
    next = next + hn::Set(tag, T{1});
  }
}

template <class T>
HWY_INLINE void forward_packet(WindowOperation operation, const WindowRuns& windows,
                               const ChannelPacket<T> p) {
  const Tag<T> tag;
  constexpr Index size = packet_size<T>;
  for_each_window<T>(
      windows, [=](WindowElements window, Index shift, Index output, Index lane) HWY_ATTR {
        Vector<T> result = hn::Zero(tag);
        if (operation == WindowOperation::maximum) {
          Vector<T> place;
          find_maximum(window, p.x + shift, result, place);
        } else if (operation == WindowOperation::average) {
          for (const auto& element : window) {
            result = result + hn::Load(tag, p.x + shift + element.input * size);
          }
          result = result / hn::Set(tag, static_cast<T>(p.taps));
        } else {
          result = hn::Load(tag, p.weights + p.taps * size + lane);
          for (const auto& element : window) {
            result = hn::MulAdd(hn::Load(tag, p.x + shift + element.input * size),
                                hn::Load(tag, p.weights + element.tap * size + lane), result);
          }
        }
        hn::Store(result, tag, p.outputs + output);
      });
}

template <class T>
HWY_INLINE void backward_packet(WindowOperation operation, const WindowRuns& windows,
                                const ChannelPacket<T> p) {
  const Tag<T> tag;
  constexpr Index size = packet_size<T>;
  const auto add = [=](Vector<T> term, T* to)
                       HWY_ATTR { hn::Store(hn::Load(tag, to) + term, tag, to); };
  for_each_window<T>(windows,
                     [=](WindowElements window, Index shift, Index output, Index lane) HWY_ATTR {
                       const Vector<T> given = hn::Load(tag, p.outputs + output);
                       if (operation == WindowOperation::maximum) {
                         Vector<T> largest;
                         Vector<T> place;
                         find_maximum(window, p.x + shift, largest, place);
                         for (const auto& element : window) {
                           add(hn::IfThenElseZero(place == hn::Zero(tag), given),
                               p.grad_x + shift + element.input * size);
                           place = place - hn::Set(tag, T{1});
                         }
                       } else if (operation == WindowOperation::average) {
                         const Vector<T> share = given / hn::Set(tag, static_cast<T>(p.taps));
                         for (const auto& element : window) {
                           add(share, p.grad_x + shift + element.input * size);
                         }
                       } else {
                         add(given, p.grad_weights + p.taps * size + lane);
                         for (const auto& element : window) {
                           const Index input = shift + element.input * size;
                           const Index tap = element.tap * size + lane;
                           add(given * hn::Load(tag, p.weights + tap), p.grad_x + input);
                           add(given * hn::Load(tag, p.x + input), p.grad_weights + tap);
                         }
                       }
                     });
}

template <class T>
HWY_FLATTEN void run_packet(WindowOperation operation, const WindowRuns& windows,
                            const ChannelPacket<T>& p) {
  p.grad_x == nullptr ? forward_packet(operation, windows, p)
                      : backward_packet(operation, windows, p);
}

}  // namespace

void float_packet_kernel(WindowOperation operation, const WindowRuns& windows,
                         const ChannelPacket<float>& p) {
  run_packet(operation, windows, p);
}
void double_packet_kernel(WindowOperation operation, const WindowRuns& windows,
                          const ChannelPacket<double>& p) {
  run_packet(operation, windows, p);
}

}  // namespace relent::detail::HWY_NAMESPACE::inline convolution
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline convolution {

HWY_EXPORT(float_packet_kernel);
HWY_EXPORT(double_packet_kernel);

WindowRuns::WindowRuns(const ConvolutionGeometry& geometry) : stride(geometry.axes[2].stride) {
  const auto& [depth, height, width] = geometry.axes;
  // The elements of the kernel that meet the input along one axis.
  const auto inside = [](const SpatialAxis& axis, Index output) {
    const Index edge = output * axis.stride - axis.padding;
    const auto first_from = [&](Index input) {
      return std::min(divide_up(std::max<Index>(input - edge, 0), axis.dilation), axis.kernel);
    };
    return std::array{first_from(0), first_from(axis.input), edge};
  };
  for (Index line = 0; line < depth.output * height.output; ++line) {
    const auto z = inside(depth, line / height.output);
    const auto y = inside(height, line % height.output);
    std::array<Index, 3> last{-1, -1, 0};
    for (Index column = 0; column < width.output; ++column) {
      const auto x = inside(width, column);
      if (x[0] != last[0] || x[1] != last[1]) {
        last = x;
        runs.push_back({line * width.output + column});
        for (Index i = z[0]; i < z[1]; ++i) {
          for (Index j = y[0]; j < y[1]; ++j) {
            const Index row =
                (z[2] + i * depth.dilation) * height.input + y[2] + j * height.dilation;
            for (Index k = x[0]; k < x[1]; ++k) {
              runs.back().elements.push_back({row * width.input + x[2] + k * width.dilation,
                                              (i * height.kernel + j) * width.kernel + k});
            }
          }
        }
      }
      ++runs.back().count;
    }
  }
}

namespace {

/// Copies a packet of one example's channels so that they lie side by side, and back.
template <class T>
class PacketCopy {
 public:
  PacketCopy(const ConvolutionGeometry& geometry, Index task)
      : packets_(divide_up(geometry.groups, size)),
        channel_(task % packets_ * size),
        plane_(task / packets_ * geometry.groups + channel_),
        count_(std::min(size, geometry.groups - channel_)) {}

  /// Room for `length` positions, which is zeros if `clears` or if the packet is not full.
  T* room(Index length, bool clears) {
    T* const to = kept_.emplace_back(scratch_array<T>(length * size)).get();
    std::fill_n(to, clears || count_ < size ? length * size : 0, T{0});
    return to;
  }
  T* read(const Tensor& planes, Index length) {
    T* const to = room(length, false);
    transpose_matrix(count_, length, elements<T>(planes) + plane_ * length, length, to, size);
    return to;
  }
  void write(const T* from, Index length, T* planes) const {
    transpose_matrix(length, count_, from, size, planes + plane_ * length, length);
  }
  T* read_weights(const Tensor& weight, const Tensor& bias, Index taps) {
    T* const to = room(taps + 1, true);
    transpose_matrix(count_, taps, elements<T>(weight) + channel_ * taps, taps, to, size);
    if (bias.defined()) {
      std::copy_n(elements<T>(bias) + channel_, count_, to + taps * size);
    }
    return to;
  }

 private:
  static constexpr Index size = packet_size<T>;
  Index packets_;
  Index channel_;
  Index plane_;
  Index count_;
  std::vector<std::shared_ptr<T[]>> kept_;
};

/// Calls `body(copy, run)` for each packet of each example, where `run(packet)` is the kernel.
template <class T, class Body>
void for_each_packet(WindowOperation operation, const ConvolutionGeometry& geometry,
                     const Body& body) {
  const WindowRuns windows(geometry);
  const auto run = [&](const ChannelPacket<T>& packet) {
    if constexpr (std::is_same_v<T, float>) {
      HWY_DYNAMIC_DISPATCH(float_packet_kernel)(operation, windows, packet);
    } else {
      HWY_DYNAMIC_DISPATCH(double_packet_kernel)(operation, windows, packet);
    }
  };
  const double work = static_cast<double>(geometry.batch * geometry.groups * geometry.positions()) *
                      static_cast<double>(4 * geometry.taps() + 16);
  parallel_for(geometry.batch * divide_up(geometry.groups, packet_size<T>),
               threads_for_products(work),
               [&](Index task) { body(PacketCopy<T>(geometry, task), run); });
}

}  // namespace

bool suits_across_channels(const ConvolutionGeometry& geometry) {
  // The sums are in the tensor's dtype, and each run lists its window.
  constexpr Index widest = 16;
  const auto is_usual = [](const SpatialAxis& axis) { return axis.kernel <= widest; };
  return geometry.in_channels == 1 && geometry.out_channels == 1 && geometry.groups >= 4 &&
         std::ranges::all_of(geometry.axes, is_usual) && geometry.taps() <= widest * widest;
}

void across_channels_forward(WindowOperation operation, const ConvolutionGeometry& geometry,
                             const Tensor& x, const Tensor& weight, const Tensor& bias,
                             const Tensor& out) {
  with_dtype(x.dtype(), [&]<class T>(T) {
    for_each_packet<T>(operation, geometry, [&](PacketCopy<T> copy, const auto& run) {
      const ChannelPacket<T> packet{
          .x = copy.read(x, geometry.input_size()),
          .weights = weight.defined() ? copy.read_weights(weight, bias, geometry.taps()) : nullptr,
          .outputs = copy.room(geometry.positions(), false),
          .taps = geometry.taps()};
      run(packet);
      copy.write(packet.outputs, geometry.positions(), writable<T>(out));
    });
  });
}

void across_channels_backward(WindowOperation operation, const ConvolutionGeometry& geometry,
                              const Tensor& x, const Tensor& weight, const Tensor& upstream,
                              const Tensor& grad_x, const Tensor& grad_weight,
                              const Tensor& grad_bias) {
  const Index taps = geometry.taps();
  with_dtype(x.dtype(), [&]<class T>(T) {
    // Each example's gradients of each channel's taps and bias.
    std::vector<T> parts(grad_weight.defined() ? geometry.batch * geometry.groups * (taps + 1) : 0);
    for_each_packet<T>(operation, geometry, [&](PacketCopy<T> copy, const auto& run) {
      const ChannelPacket<T> packet{
          .x =
              operation == WindowOperation::average ? nullptr : copy.read(x, geometry.input_size()),
          .weights = weight.defined() ? copy.read_weights(weight, {}, taps) : nullptr,
          .outputs = copy.read(upstream, geometry.positions()),
          .grad_x = copy.room(geometry.input_size(), true),
          .grad_weights = copy.room(taps + 1, true),
          .taps = taps};
      run(packet);
      if (grad_x.defined()) {
        copy.write(packet.grad_x, geometry.input_size(), writable<T>(grad_x));
      }
      if (!parts.empty()) {
        copy.write(packet.grad_weights, taps + 1, parts.data());
      }
    });
    const Index each = std::ssize(parts) / geometry.batch;
    for (Index k = 0; k < each; ++k) {
      double total = 0;
      for (Index example = 0; example < geometry.batch; ++example) {
        total += parts[example * each + k];
      }
      const Index channel = k / (taps + 1);
      (k % (taps + 1) == taps ? writable<T>(grad_bias)[channel]
                              : writable<T>(grad_weight)[k - channel]) = static_cast<T>(total);
    }
  });
}

}  // namespace relent::detail::inline convolution
#endif
