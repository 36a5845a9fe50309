// Each pass is im2col and a matrix product, unless a faster kernel suits its geometry.
// The patches are unfolded a tile at a time, which keeps
// them in cache and bounds the memory. Tiles depend on the shapes alone, and so does the order of
// every sum.
#include "nn/convolution/passes.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "math/matrix_product.hpp"
#include "nn/convolution/across_channels.hpp"
#include "nn/convolution/direct.hpp"
#include "nn/convolution/im2col.hpp"
#include "nn/convolution/sparse_gradients.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline convolution {
namespace {

/// The columns that the matrix product works on at once, at most.
constexpr Index panel_width = 64;
/// A tile's usual number of elements fits a second-level cache with ease. It may grow to the
/// largest to fill one panel, and a single patch may be larger still.
constexpr Index usual_tile_size = Index{1} << 15;
constexpr Index largest_tile_size = Index{1} << 21;

/// A block of output positions, in one channel group of a bundle (a few consecutive examples).
struct Tile {
  Index block;
  Index group;
  Index bundle;
};

/// Long examples are cut into blocks, and those too short to fill a panel are bundled.
struct Tiling : ConvolutionGeometry {
  explicit Tiling(const ConvolutionGeometry& geometry) : ConvolutionGeometry(geometry) {
    const Index columns =
        std::max(usual_tile_size / patch_size() / panel_width * panel_width,
                 std::clamp<Index>(largest_tile_size / patch_size(), 1, panel_width));
    block_size = std::min(positions(), columns);
    bundle_size = 2 * positions() > panel_width
                      ? 1
                      : std::min(batch, std::min(columns, 4 * panel_width) / block_size);
    blocks = divide_up(positions(), block_size);
    bundles = divide_up(batch, bundle_size);
  }

  [[nodiscard]] Index widest() const { return block_size * bundle_size; }
  [[nodiscard]] Index positions_in(Tile tile) const {
    return std::min(block_size, positions() - tile.block * block_size);
  }
  [[nodiscard]] Index examples_in(Tile tile) const {
    return std::min(bundle_size, batch - tile.bundle * bundle_size);
  }
  [[nodiscard]] Index columns_in(Tile tile) const { return positions_in(tile) * examples_in(tile); }

  /// Where the tile's part of its example i starts.
  [[nodiscard]] Index input_start(Tile tile, Index i) const {
    return ((tile.bundle * bundle_size + i) * groups + tile.group) * in_channels * input_size();
  }
  [[nodiscard]] Index output_start(Tile tile, Index i) const {
    return ((tile.bundle * bundle_size + i) * groups + tile.group) * out_channels * positions() +
           tile.block * block_size;
  }

  [[nodiscard]] Index threads() const {
    // Moving an element of a patch takes about as long as this many multiply-adds.
    constexpr Index unfolding = 8;
    return threads_for_products(static_cast<double>(batch * groups * positions()) *
                                static_cast<double>(patch_size() * (out_channels + unfolding)));
  }

  /// Calls `body(begin, end)` for ranges that make up [0, count), and that depend on the threads.
  void parallel_for_ranges(Index count, const std::function<void(Index, Index)>& body) const {
    const Index workers = threads();
    const Index ranges = workers == 1 ? 1 : std::min(count, 4 * workers);
    parallel_for(ranges, workers,
                 [&](Index i) { body(count * i / ranges, count * (i + 1) / ranges); });
  }

  Index block_size;
  Index bundle_size;
  Index blocks;
  Index bundles;
};

/// One thread's matrices for a tile, each with a column per position of each example. It is
/// quickest if successive tiles share their block.
template <class T>
class Workspace {
 public:
  explicit Workspace(const Tiling& tiling)
      : tiling_(tiling),
        stride_(tiling.widest()),
        map_(tiling, stride_),
        patches_(scratch_array<T>((tiling.patch_size() + 1) * stride_)),
        bundled_(tiling.bundle_size > 1 ? scratch_array<T>(tiling.out_channels * stride_)
                                        : nullptr) {
    std::fill_n(patches_.get() + tiling.patch_size() * stride_, stride_, T{1});
  }

  /// The patches, and below them a row of ones for the bias.
  MatrixView<T> unfold(Tile tile, const T* x) {
    if (move_to(tile) && map_.meets_padding()) {
      std::fill_n(patches_.get(), tiling_.patch_size() * stride_, T{0});
    }
    for (Index i = 0; i < tiling_.examples_in(tile); ++i) {
      map_.unfold(x + tiling_.input_start(tile, i), patches_.get() + i * tiling_.block_size);
    }
    return {patches_.get(), stride_, 1};
  }

  /// The patches alone, which for a pointwise kernel are the input itself.
  MatrixView<T> patches_of(Tile tile, const T* x) {
    return is_input_patches() ? MatrixView<T>{x + pointwise_start(tile), tiling_.positions(), 1}
                              : unfold(tile, x);
  }

  [[nodiscard]] bool is_input_patches() const { return tiling_.is_pointwise() && !bundled_; }

  /// Takes the product as patches, and adds them to x. It spoils the padding for `unfold`.
  void fold(Tile tile, MatrixProduct<T> product, T* x) {
    if (is_input_patches()) {
      product.out = x + pointwise_start(tile);
      product.out_stride = tiling_.positions();
      multiply(product);
      return;
    }
    product.out = patches_.get();
    product.out_stride = stride_;
    multiply(product);
    move_to(tile);
    for (Index i = 0; i < tiling_.examples_in(tile); ++i) {
      map_.fold(patches_.get() + i * tiling_.block_size, x + tiling_.input_start(tile, i));
    }
  }

  /// The tile's part of a tensor of the output's shape, with a row per channel.
  MatrixView<T> read_outputs(Tile tile, const T* outputs) {
    if (!bundled_) {
      return {outputs + tiling_.output_start(tile, 0), tiling_.positions(), 1};
    }
    for_each_bundled_row(
        tile, [&](T* row, Index start) { std::copy_n(outputs + start, tiling_.block_size, row); });
    return {bundled_.get(), stride_, 1};
  }

  void write_outputs(Tile tile, MatrixProduct<T> product, T* outputs) {
    product.out = bundled_ ? bundled_.get() : outputs + tiling_.output_start(tile, 0);
    product.out_stride = bundled_ ? stride_ : tiling_.positions();
    multiply(product);
    if (bundled_) {
      for_each_bundled_row(tile, [&](const T* row, Index start) {
        std::copy_n(row, tiling_.block_size, outputs + start);
      });
    }
  }

 private:
  [[nodiscard]] Index pointwise_start(Tile tile) const {
    return tiling_.input_start(tile, 0) + tile.block * tiling_.block_size;
  }

  /// Whether the block changed.
  bool move_to(Tile tile) {
    if (tile.block == block_) {
      return false;
    }
    block_ = tile.block;
    map_.set_positions(block_ * tiling_.block_size, tiling_.positions_in(tile));
    return true;
  }

  template <class Body>
  void for_each_bundled_row(Tile tile, const Body& body) {
    const Index length = tiling_.block_size;
    for (Index i = 0; i < tiling_.examples_in(tile); ++i) {
      for (Index channel = 0; channel < tiling_.out_channels; ++channel) {
        body(bundled_.get() + channel * stride_ + i * length,
             tiling_.output_start(tile, i) + channel * length);
      }
    }
  }

  const Tiling& tiling_;
  Index stride_;
  Im2colMap map_;
  Index block_ = -1;
  std::shared_ptr<T[]> patches_;
  std::shared_ptr<T[]> bundled_;
};

template <class T>
MatrixView<T> weights_of(const Tiling& tiling, Index group, const T* weight) {
  return {weight + group * tiling.out_channels * tiling.patch_size(), tiling.patch_size(), 1};
}

template <class T>
void forward_pass(const Tiling& tiling, const T* x, const T* weight, const T* bias, T* out) {
  const Index per_block = tiling.bundles * tiling.groups;
  tiling.parallel_for_ranges(tiling.blocks * per_block, [&](Index begin, Index end) {
    Workspace<T> workspace(tiling);
    for (Index i = begin; i < end; ++i) {
      const Tile tile{i / per_block, i % tiling.groups, i % per_block / tiling.groups};
      const T* biases = bias == nullptr ? nullptr : bias + tile.group * tiling.out_channels;
      workspace.write_outputs(tile,
                              {.rows = tiling.out_channels,
                               .columns = tiling.columns_in(tile),
                               .depth = tiling.patch_size(),
                               .a = weights_of(tiling, tile.group, weight),
                               .b = workspace.patches_of(tile, x),
                               .addend = {biases, 1, 0}},
                              out);
    }
  });
}

/// The blocks of an example overlap in the input, so one thread takes them all, in order.
template <class T>
void backward_data_pass(const Tiling& tiling, const T* weight, const T* upstream, T* grad_x) {
  tiling.parallel_for_ranges(tiling.bundles * tiling.groups, [&](Index begin, Index end) {
    Workspace<T> workspace(tiling);
    for (Index block = 0; block < tiling.blocks; ++block) {
      for (Index i = begin; i < end; ++i) {
        const Tile tile{block, i % tiling.groups, i / tiling.groups};
        const bool clears = block == 0 && !workspace.is_input_patches();
        for (Index example = 0; clears && example < tiling.examples_in(tile); ++example) {
          std::fill_n(grad_x + tiling.input_start(tile, example),
                      tiling.in_channels * tiling.input_size(), T{0});
        }
        workspace.fold(tile,
                       {.rows = tiling.patch_size(),
                        .columns = tiling.columns_in(tile),
                        .depth = tiling.out_channels,
                        .a = weights_of(tiling, tile.group, weight).transposed(),
                        .b = workspace.read_outputs(tile, upstream)},
                       grad_x);
      }
    }
  });
}

/// Sums patches times upstream over a range of one group's tiles. `total` has a row for each weight
/// of a patch and one for the bias, and a column for each output channel. That way round, the
/// product transposes the upstream and not the patches, which are more.
template <class T>
void sum_tiles(const Tiling& tiling, Index group, Index begin, Index end, const T* x,
               const T* upstream, double* total) {
  // Sums move to doubles this often, so that rounding errors do not grow with the batch.
  constexpr Index tiles_per_sum = 32;
  const Index rows = tiling.patch_size() + 1;
  const Index size = rows * tiling.out_channels;
  const std::shared_ptr<T[]> sum = scratch_array<T>(size);
  Workspace<T> workspace(tiling);
  std::fill_n(total, size, 0.0);
  for (Index first = begin; first < end; first += tiles_per_sum) {
    for (Index i = first; i < std::min(end, first + tiles_per_sum); ++i) {
      const Tile tile{i / tiling.bundles, group, i % tiling.bundles};
      multiply(
          MatrixProduct<T>{.rows = rows,
                           .columns = tiling.out_channels,
                           .depth = tiling.columns_in(tile),
                           .a = workspace.unfold(tile, x),
                           .b = workspace.read_outputs(tile, upstream).transposed(),
                           .out = sum.get(),
                           .out_stride = tiling.out_channels,
                           .addend = {i == first ? nullptr : sum.get(), tiling.out_channels, 1}});
    }
    std::transform(total, total + size, sum.get(), total, std::plus<>());
  }
}

template <class T>
void backward_weights_pass(const Tiling& tiling, const T* x, const T* upstream, T* grad_weight,
                           T* grad_bias) {
  // A group's tiles are summed in parts, as many as the work and the memory for their totals allow.
  constexpr Index most_parts = 32;
  constexpr Index least_columns_per_part = 1024;
  const Index tiles = tiling.blocks * tiling.bundles;
  const Index patch_size = tiling.patch_size();
  const Index size = (patch_size + 1) * tiling.out_channels;
  const Index parts =
      std::max<Index>(1, std::min({tiles, divide_up(most_parts, tiling.groups),
                                   tiling.batch * tiling.positions() / least_columns_per_part,
                                   largest_tile_size / (tiling.groups * size)}));
  const std::shared_ptr<double[]> totals = scratch_array<double>(tiling.groups * parts * size);
  parallel_for(tiling.groups * parts, tiling.threads(), [&](Index i) {
    const Index part = i % parts;
    sum_tiles(tiling, i / parts, tiles * part / parts, tiles * (part + 1) / parts, x, upstream,
              totals.get() + i * size);
  });
  for (Index group = 0; group < tiling.groups; ++group) {
    double* total = totals.get() + group * parts * size;
    for (Index part = 1; part < parts; ++part) {
      std::transform(total, total + size, total + part * size, total, std::plus<>());
    }
    for (Index j = 0; j < tiling.out_channels; ++j) {
      const Index channel = group * tiling.out_channels + j;
      for (Index k = 0; k < patch_size; ++k) {
        grad_weight[channel * patch_size + k] = static_cast<T>(total[k * tiling.out_channels + j]);
      }
      grad_bias[channel] = static_cast<T>(total[patch_size * tiling.out_channels + j]);
    }
  }
}

}  // namespace

void convolve(const ConvolutionGeometry& geometry, const Tensor& x, const Tensor& weight,
              const Tensor& bias, const Tensor& out) {
  if (suits_across_channels(geometry)) {
    across_channels_forward(WindowOperation::weighted_sum, geometry, x, weight, bias, out);
    return;
  }
  if (convolve_directly(geometry, x, weight, bias, out)) {
    return;
  }
  with_dtype(x.dtype(), [&]<class T>(T) {
    forward_pass(Tiling(geometry), elements<T>(x), elements<T>(weight),
                 bias.defined() ? elements<T>(bias) : nullptr, writable<T>(out));
  });
}

void convolution_gradients(const ConvolutionGeometry& geometry, const Tensor& x,
                           const Tensor& weight, const Tensor& upstream, const Tensor& grad_x,
                           const Tensor& grad_weight, const Tensor& grad_bias) {
  if (suits_across_channels(geometry)) {
    across_channels_backward(WindowOperation::weighted_sum, geometry, x, weight, upstream, grad_x,
                             grad_weight, grad_bias);
    return;
  }
  if (grad_weight.defined() && prefers_sparse_gradients(geometry, upstream)) {
    sparse_convolution_gradients(geometry, x, weight, upstream, grad_x, grad_weight, grad_bias);
    return;
  }
  with_dtype(x.dtype(), [&]<class T>(T) {
    if (grad_x.defined() && !direct_input_gradient(geometry, weight, upstream, grad_x)) {
      backward_data_pass(Tiling(geometry), elements<T>(weight), elements<T>(upstream),
                         writable<T>(grad_x));
    }
    if (grad_weight.defined() &&
        !direct_weight_gradients(geometry, x, upstream, grad_weight, grad_bias)) {
      backward_weights_pass(Tiling(geometry), elements<T>(x), elements<T>(upstream),
                            writable<T>(grad_weight), writable<T>(grad_bias));
    }
  });
}

}  // namespace relent::detail::inline convolution
