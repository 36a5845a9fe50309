// In a padded input, element k of the patch at position i lies at positions[i] + patch[k]. So the
// matrix of patches is read in place, by a product whose lanes are the output channels.
#include "nn/convolution/direct.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "math/transpose.hpp"
#include "nn/convolution/gathered_product.hpp"
#include "nn/convolution/weighted_sums.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline convolution {
namespace {

/// The positions in one product. Their outputs stay in the first-level cache.
constexpr Index block_positions = 192;

/// The lanes must be nearly full, and the weights must stay in the second-level cache.
bool suits_direct(const ConvolutionGeometry& geometry) {
  double padded = 1;
  for (const SpatialAxis& axis : geometry.axes) {
    padded *= static_cast<double>(axis.padded_length());
  }
  const Index lanes = divide_up(geometry.out_channels, packet_size<float>) * packet_size<float>;
  return geometry.groups == 1 && geometry.out_channels >= 24 &&
         4 * geometry.out_channels >= 3 * lanes && geometry.patch_size() * lanes <= 1 << 18 &&
         geometry.positions() >= 16 && padded <= 4 * static_cast<double>(geometry.input_size());
}

/// A copy of the input with its padding, and the offsets in one example of that.
template <class T>
struct PaddedInput : ConvolutionGeometry {
  PaddedInput(const ConvolutionGeometry& geometry, const T* x)
      : ConvolutionGeometry(geometry),
        plane(axes[0].padded_length() * axes[1].padded_length() * axes[2].padded_length()),
        columns(divide_up(out_channels, packet_size<T>) * packet_size<T>),
        blocks(divide_up(positions(), block_positions)),
        threads(threads_for_products(static_cast<double>(batch * positions()) *
                                     static_cast<double>(patch_size() * columns))),
        starts(padded_grid(&SpatialAxis::output,
                           [](const SpatialAxis& axis, Index i) { return axis.stride * i; })),
        data(x) {
    const std::vector<Index> kernel = padded_grid(
        &SpatialAxis::kernel, [](const SpatialAxis& axis, Index i) { return axis.dilation * i; });
    for (Index k = 0; k < patch_size(); ++k) {
      patch.push_back(k / taps() * plane + kernel[k % taps()]);
    }
    if (plane == input_size()) {
      return;
    }
    copy = scratch_array<T>(batch * in_channels * plane);
    data = copy.get();
    const std::vector<Index> pixels = padded_grid(
        &SpatialAxis::input, [](const SpatialAxis& axis, Index i) { return axis.padding + i; });
    const auto pad = [&](Index first, Index count) {
      std::fill_n(copy.get() + first * plane, count * plane, T{0});
      for (Index channel = first; channel < first + count; ++channel) {
        for (Index i = 0; i < input_size(); i += axes[2].input) {
          std::copy_n(x + channel * input_size() + i, axes[2].input,
                      copy.get() + channel * plane + pixels[i]);
        }
      }
    };
    parallel_for_chunks(batch * in_channels, pad, divide_up(grain_size, plane));
  }

  /// A task is a block of one example's positions.
  [[nodiscard]] const T* example(Index task) const {
    return data + task / blocks * in_channels * plane;
  }
  [[nodiscard]] Index first_position(Index task) const {
    return positions() * (task % blocks) / blocks;
  }
  [[nodiscard]] Index count(Index task) const {
    return positions() * (task % blocks + 1) / blocks - first_position(task);
  }
  [[nodiscard]] Index output_start(Index task) const {
    return task / blocks * out_channels * positions() + first_position(task);
  }

  Index plane;    ///< The elements in a padded channel.
  Index columns;  ///< The output channels, rounded up to whole vectors.
  Index blocks;
  Index threads;
  std::vector<Index> starts;  ///< Of each position's patch.
  std::vector<Index> patch;
  const T* data;
  std::shared_ptr<T[]> copy;
};

/// `weight(channel, k)` gives an output channel's weight for the element k of a patch.
template <class T, class Weight>
void direct_pass(const PaddedInput<T>& in, const Weight& weight, const T* bias, T* out) {
  const Index size = (in.patch_size() + 1) * in.columns;
  const std::shared_ptr<T[]> weights = scratch_array<T>(size);
  T* const biases = weights.get() + size - in.columns;
  std::fill_n(weights.get(), size, T{0});
  for (Index k = 0; k < in.patch_size(); ++k) {
    for (Index channel = 0; channel < in.out_channels; ++channel) {
      weights[k * in.columns + channel] = weight(channel, k);
    }
  }
  std::copy_n(bias, bias == nullptr ? 0 : in.out_channels, biases);
  parallel_for(in.batch * in.blocks, in.threads, [&](Index task) {
    const Index count = in.count(task);
    const std::shared_ptr<T[]> tile = scratch_array<T>(count * in.columns);
    multiply_gathered({count,
                       in.columns,
                       in.patch_size(),
                       {in.example(task)},
                       {weights.get(), in.columns, 1},
                       tile.get(),
                       in.columns,
                       {biases, 0, 1}},
                      &in.starts[in.first_position(task)], in.patch.data());
    transpose_matrix(count, in.out_channels, tile.get(), in.columns, out + in.output_start(task),
                     in.positions());
  });
}

/// Adds the gradients of some tasks to `total`, which has a row for each element of a patch and one
/// for the bias.
template <class T>
void sum_tasks(const PaddedInput<T>& in, Index begin, Index end, const T* upstream, double* total) {
  // Sums move to doubles this often, so that rounding errors do not grow with the batch.
  constexpr Index tasks_per_sum = 16;
  const Index size = (in.patch_size() + 1) * in.columns;
  const std::shared_ptr<T[]> sum = scratch_array<T>(size);
  const std::shared_ptr<T[]> tile = scratch_array<T>(block_positions * in.columns);
  std::fill_n(tile.get(), block_positions * in.columns, T{0});
  T* const biases = sum.get() + size - in.columns;
  const T one = 1;
  for (Index first = begin; first < end; first += tasks_per_sum) {
    std::fill_n(sum.get(), size, T{0});
    for (Index task = first; task < std::min(end, first + tasks_per_sum); ++task) {
      const Index count = in.count(task);
      const MatrixView<T> given{tile.get(), in.columns, 1};
      transpose_matrix(in.out_channels, count, upstream + in.output_start(task), in.positions(),
                       tile.get(), in.columns);
      multiply_gathered({in.patch_size(),
                         in.columns,
                         count,
                         {in.example(task)},
                         given,
                         sum.get(),
                         in.columns,
                         {sum.get(), in.columns, 1}},
                        in.patch.data(), &in.starts[in.first_position(task)]);
      multiply({1, in.columns, count, {&one}, given, biases, in.columns, {biases, 0, 1}});
    }
    std::transform(total, total + size, sum.get(), total, std::plus<>());
  }
}

}  // namespace

bool convolve_directly(const ConvolutionGeometry& geometry, const Tensor& x, const Tensor& weight,
                       const Tensor& bias, const Tensor& out) {
  if (!suits_direct(geometry) || geometry.is_pointwise()) {
    return false;
  }
  with_dtype(x.dtype(), [&]<class T>(T) {
    const auto at = [all = elements<T>(weight), size = geometry.patch_size()](
                        Index channel, Index k) { return all[channel * size + k]; };
    direct_pass(PaddedInput(geometry, elements<T>(x)), at,
                bias.defined() ? elements<T>(bias) : nullptr, writable<T>(out));
  });
  return true;
}

/// With a stride of 1, this is the convolution of the upstream with the mirrored kernel.
bool direct_input_gradient(const ConvolutionGeometry& geometry, const Tensor& weight,
                           const Tensor& upstream, const Tensor& grad_x) {
  ConvolutionGeometry back = geometry;
  std::swap(back.in_channels, back.out_channels);
  for (SpatialAxis& axis : back.axes) {
    std::swap(axis.input, axis.output);
    axis.padding = (axis.kernel - 1) * axis.dilation - axis.padding;
    if (axis.stride != 1 || axis.padding < 0) {
      return false;
    }
  }
  // Without padding, much of that work is on zeros.
  if (!suits_direct(back) || back.is_pointwise() || 2 * back.positions() > 3 * back.input_size()) {
    return false;
  }
  with_dtype(weight.dtype(), [&]<class T>(T) {
    const auto at = [&, all = elements<T>(weight), taps = back.taps()](Index channel, Index k) {
      return all[(k / taps * back.out_channels + channel) * taps + taps - 1 - k % taps];
    };
    direct_pass<T>(PaddedInput(back, elements<T>(upstream)), at, nullptr, writable<T>(grad_x));
  });
  return true;
}

bool direct_weight_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                             const Tensor& upstream, const Tensor& grad_weight,
                             const Tensor& grad_bias) {
  if (!suits_direct(geometry)) {
    return false;
  }
  with_dtype(x.dtype(), [&]<class T>(T) {
    const PaddedInput in(geometry, elements<T>(x));
    const Index tasks = in.batch * in.blocks;
    const Index size = (in.patch_size() + 1) * in.columns;
    // The parts depend on the shapes alone, and so does the order of every sum.
    const Index parts = std::clamp<Index>(
        std::min(in.batch * in.positions() / 1024, (Index{1} << 21) / size), 1, 32);
    const std::shared_ptr<double[]> totals = scratch_array<double>(parts * size);
    parallel_for(parts, in.threads, [&](Index part) {
      std::fill_n(&totals[part * size], size, 0.0);
      sum_tasks(in, tasks * part / parts, tasks * (part + 1) / parts, elements<T>(upstream),
                &totals[part * size]);
    });
    for (Index part = 1; part < parts; ++part) {
      std::transform(&totals[0], &totals[0] + size, &totals[part * size], &totals[0],
                     std::plus<>());
    }
    T* weights = writable<T>(grad_weight);
    for (Index channel = 0; channel < in.out_channels; ++channel) {
      for (Index k = 0; k < std::ssize(in.patch); ++k) {
        *weights++ = static_cast<T>(totals[k * in.columns + channel]);
      }
      writable<T>(grad_bias)[channel] = static_cast<T>(totals[size - in.columns + channel]);
    }
  });
  return true;
}

}  // namespace relent::detail::inline convolution
