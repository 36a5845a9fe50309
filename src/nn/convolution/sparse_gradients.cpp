// Examples and kernels are copied with their channels last, so that a patch is a list of whole
// packets. Each nonzero upstream element then adds a multiple of a patch to a kernel's gradient,
// and a multiple of that kernel to the patch's gradient.
#include "nn/convolution/sparse_gradients.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "core/parallel.hpp"
#include "math/matrix_product.hpp"
#include "nn/convolution/weighted_sums.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline convolution {
namespace {

template <class T>
Index round_up_to_packets(Index channels) {
  return divide_up(channels, packet_size<T>) * packet_size<T>;
}

/// The offsets in the channels-last copies of a padded example and of a kernel.
template <class T>
struct ChannelsLast : ConvolutionGeometry {
  explicit ChannelsLast(const ConvolutionGeometry& geometry)
      : ConvolutionGeometry(geometry),
        channels(round_up_to_packets<T>(in_channels)),
        kernel_size(taps() * channels),
        example_size(channels * axes[0].padded_length() * axes[1].padded_length() *
                     axes[2].padded_length()),
        pixels(grid(&SpatialAxis::input,
                    [](const SpatialAxis& axis, Index i) { return axis.padding + i; })),
        patches(grid(&SpatialAxis::output,
                     [](const SpatialAxis& axis, Index i) { return axis.stride * i; })) {
    for (const Index tap : grid(&SpatialAxis::kernel, [](const SpatialAxis&axis, Index i) {
           return axis.dilation * i;
         })) {
      for (Index channel = 0; channel < channels; channel += packet_size<T>) {
        kernel_packets.push_back(std::ssize(patch_packets) * packet_size<T>);
        patch_packets.push_back(tap + channel);
      }
    }
  }

  template <class Coordinate>
  [[nodiscard]] std::vector<Index> grid(Index SpatialAxis::*count,
                                        const Coordinate& coordinate) const {
    return padded_grid(count, coordinate, channels);
  }

  /// Each calls `body(i, place)` for element i of the tensor and its place in the copy.
  template <class Body>
  void for_each_input(const Body& body) const {
    for (Index channel = 0, i = 0; channel < in_channels; ++channel) {
      for (const Index pixel : pixels) {
        body(i++, pixel + channel);
      }
    }
  }
  template <class Body>
  void for_each_weight(const Body& body) const {
    for (Index output = 0, i = 0; output < out_channels; ++output) {
      for (Index channel = 0; channel < in_channels; ++channel) {
        for (Index tap = 0; tap < kernel_size; tap += channels) {
          body(i++, output * kernel_size + tap + channel);
        }
      }
    }
  }

  Index channels;
  Index kernel_size;
  Index example_size;
  std::vector<Index> pixels;
  std::vector<Index> patches;
  std::vector<Index> patch_packets;
  std::vector<Index> kernel_packets;
};

template <class T>
std::shared_ptr<T[]> zeroed(Index size) {
  std::shared_ptr<T[]> memory = scratch_array<T>(size);
  std::fill_n(memory.get(), size, T{0});
  return memory;
}

/// One thread's work on one example at a time.
template <class T>
class Worker {
 public:
  explicit Worker(const ChannelsLast<T>& layout)
      : layout_(layout),
        example_(zeroed<T>(layout.example_size)),
        grad_example_(scratch_array<T>(layout.example_size)),
        terms_(std::max(layout.positions(), layout.out_channels)) {}

  void add_to_weights(const T* x, const T* upstream, T* grad_kernels, double* grad_bias) {
    layout_.for_each_input([x, to = example_.get()](Index i, Index place) { to[place] = x[i]; });
    const Index positions = layout_.positions();
    for (Index output = 0; output < layout_.out_channels; ++output) {
      const auto terms = nonzeros(upstream + output * positions, positions, 1,
                                  [starts = layout_.patches.data()](Index i) { return starts[i]; });
      add_weighted_sums({terms, example_.get(), layout_.patch_packets,
                         grad_kernels + output * layout_.kernel_size, layout_.kernel_packets});
      for (const WeightedTerm<T>& term : terms) {
        grad_bias[output] += term.weight;
      }
    }
  }

  void fill_input(const T* kernels, const T* upstream, T* grad_x) {
    T* const grad_example = grad_example_.get();
    std::fill_n(grad_example, layout_.example_size, T{0});
    const Index positions = layout_.positions();
    for (Index position = 0; position < positions; ++position) {
      const auto terms = nonzeros(upstream + position, layout_.out_channels, positions,
                                  [size = layout_.kernel_size](Index i) { return i * size; });
      if (!terms.empty()) {
        add_weighted_sums({terms, kernels, layout_.kernel_packets,
                           grad_example + layout_.patches[position], layout_.patch_packets});
      }
    }
    layout_.for_each_input([=](Index i, Index place) { grad_x[i] = grad_example[place]; });
  }

 private:
  /// Lists the nonzero values without a branch, which would often be mispredicted.
  template <class Start>
  std::span<const WeightedTerm<T>> nonzeros(const T* values, Index count, Index stride,
                                            const Start& start) {
    WeightedTerm<T>* next = terms_.data();
    for (Index i = 0; i < count; ++i) {
      const T value = values[i * stride];
      *next = {start(i), value};
      next += static_cast<int>(value != 0);
    }
    return {terms_.data(), next};
  }

  const ChannelsLast<T>& layout_;
  std::shared_ptr<T[]> example_;
  std::shared_ptr<T[]> grad_example_;
  std::vector<WeightedTerm<T>> terms_;
};

template <class T>
void sparse_pass(const ChannelsLast<T>& layout, const T* x, const T* weight, const T* upstream,
                 T* grad_x, T* grad_weight, T* grad_bias) {
  // The batch is summed in parts that do not depend on the threads.
  constexpr Index most_parts = 16;
  const Index parts = std::min(layout.batch, most_parts);
  const Index size = layout.out_channels * layout.kernel_size;
  const std::shared_ptr<T[]> kernels = zeroed<T>(size);
  layout.for_each_weight([&](Index i, Index place) { kernels[place] = weight[i]; });
  const std::shared_ptr<T[]> grad_kernels = scratch_array<T>(parts * size);
  std::vector<std::vector<double>> grad_biases(parts);

  const Index inputs = layout.in_channels * layout.input_size();
  const Index outputs = layout.out_channels * layout.positions();
  const auto run_part = [&](Index part) {
    Worker<T> worker(layout);
    T* const sums = grad_kernels.get() + part * size;
    std::fill_n(sums, size, T{0});
    grad_biases[part].resize(layout.out_channels);
    const Index begin = layout.batch * part / parts;
    const Index end = layout.batch * (part + 1) / parts;
    // Two loops, so that the kernels and their gradients do not compete for the cache.
    for (Index i = begin; i < end; ++i) {
      worker.add_to_weights(x + i * inputs, upstream + i * outputs, sums, grad_biases[part].data());
    }
    for (Index i = begin; grad_x != nullptr && i < end; ++i) {
      worker.fill_input(kernels.get(), upstream + i * outputs, grad_x + i * inputs);
    }
  };
  const double products =
      static_cast<double>(layout.batch * outputs) * static_cast<double>(layout.kernel_size);
  parallel_for(parts, threads_for_products(products), std::cref(run_part));

  T* const total = grad_kernels.get();
  for (Index part = 1; part < parts; ++part) {
    std::transform(total, total + size, total + part * size, total, std::plus<>());
    std::ranges::transform(grad_biases[0], grad_biases[part], grad_biases[0].begin(),
                           std::plus<>());
  }
  layout.for_each_weight([&](Index i, Index place) { grad_weight[i] = total[place]; });
  std::ranges::transform(grad_biases[0], grad_bias, [](double sum) { return static_cast<T>(sum); });
}

template <class T>
bool prefers_sparse(const ConvolutionGeometry& geometry, std::span<const T> upstream) {
  // The copies must stay in cache, and the products must outweigh the search for zeros.
  constexpr Index largest_copy = Index{1} << 17;
  constexpr Index least_patch_size = 128;
  constexpr Index least_outputs = 16;
  // A product takes about this many times as long as in a matrix product.
  constexpr double slowness = 3;
  const Index channels = round_up_to_packets<T>(geometry.in_channels);
  auto example_size = static_cast<double>(channels);
  for (const SpatialAxis& axis : geometry.axes) {
    example_size *= static_cast<double>(axis.padded_length());
  }
  if (geometry.groups > 1 || geometry.patch_size() < least_patch_size ||
      geometry.out_channels < least_outputs || example_size > largest_copy ||
      geometry.out_channels * geometry.taps() * channels > largest_copy) {
    return false;
  }
  const double nonzeros = sum_over_chunks(std::ssize(upstream), [&](Index start, Index count) {
    int found = 0;
#pragma omp simd reduction(+ : found)
    for (Index i = start; i < start + count; ++i) {
      found += static_cast<int>(upstream[i] != 0);
    }
    return static_cast<double>(found);
  });
  return slowness * nonzeros * static_cast<double>(channels) <=
         static_cast<double>(upstream.size()) * static_cast<double>(geometry.in_channels);
}

}  // namespace

bool prefers_sparse_gradients(const ConvolutionGeometry& geometry, const Tensor& upstream) {
  return with_dtype(upstream.dtype(),
                    [&]<class T>(T) { return prefers_sparse(geometry, upstream.data<T>()); });
}

void sparse_convolution_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                                  const Tensor& weight, const Tensor& upstream,
                                  const Tensor& grad_x, const Tensor& grad_weight,
                                  const Tensor& grad_bias) {
  with_dtype(x.dtype(), [&]<class T>(T) {
    sparse_pass(ChannelsLast<T>(geometry), elements<T>(x), elements<T>(weight),
                elements<T>(upstream), grad_x.defined() ? writable<T>(grad_x) : nullptr,
                writable<T>(grad_weight), writable<T>(grad_bias));
  });
}

}  // namespace relent::detail::inline convolution
