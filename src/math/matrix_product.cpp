// A panel of b, a few vectors wide, is packed so that its rows are contiguous. Each tile of the
// result then stays in registers while it goes down the panel. The elements of a are broadcast from
// where they lie, so its strides do not matter.
#include "math/matrix_product.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/matrix_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr Index lanes_of = hn::MaxLanes(Tag<T>());

// A tile, a row of the panel and an element of a take 29 of 32 registers, or 15 of 16.
constexpr int tile_rows = 6;
constexpr int tile_vectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
/// Terms are summed from zero in runs of this many, which bounds a panel at 64 KiB and slows the
/// growth of rounding errors.
constexpr Index panel_depth = 256;
/// The most rows that share one packing. Their part of the result stays in the second-level cache.
constexpr Index block_rows = 512;

constexpr Index divide_up(Index n, Index divisor) { return (n + divisor - 1) / divisor; }

/// The first `count` lanes, and zeros in any that are left.
template <class T>
HWY_INLINE Vector<T> load_first(const T* from, Index count) {
  if (count >= lanes_of<T>) {
    return hn::LoadU(Tag<T>(), from);
  }
#if HWY_MEM_OPS_MIGHT_FAULT
  T padded[lanes_of<T>] = {};
  std::copy_n(from, count, padded);
  return hn::LoadU(Tag<T>(), padded);
#else
  return hn::MaskedLoad(hn::FirstN(Tag<T>(), count), Tag<T>(), from);
#endif
}

template <class T>
HWY_INLINE void store_first(Vector<T> x, T* to, Index count) {
  if (count >= lanes_of<T>) {
    hn::StoreU(x, Tag<T>(), to);
    return;
  }
#if HWY_MEM_OPS_MIGHT_FAULT
  T padded[lanes_of<T>];
  hn::StoreU(x, Tag<T>(), padded);
  std::copy_n(padded, count, to);
#else
  hn::BlendedStore(x, hn::FirstN(Tag<T>(), count), Tag<T>(), to);
#endif
}

/// Each round rotates the bits of an element's position by one, until row and column have swapped.
template <class T>
HWY_INLINE void transpose([[maybe_unused]] Vector<T>* square) {
#if HWY_TARGET != HWY_SCALAR
  constexpr Index lanes = lanes_of<T>;
  constexpr int rounds = hwy::FloorLog2(lanes);
  HWY_UNROLL(4)
  for (int round = 0; round < rounds; ++round) {
    Vector<T> next[lanes];
    HWY_UNROLL(8)
    for (Index i = 0; i < lanes / 2; ++i) {
      next[i] = hn::ConcatEven(Tag<T>(), square[2 * i + 1], square[2 * i]);
      next[i + lanes / 2] = hn::ConcatOdd(Tag<T>(), square[2 * i + 1], square[2 * i]);
    }
    HWY_UNROLL(16)
    for (Index i = 0; i < lanes; ++i) {
      square[i] = next[i];
    }
  }
#endif
}

/// Packs at most a vector's width of contiguous columns. It writes whole squares.
template <class T>
void pack_columns(MatrixView<T> b, Index depth, Index columns, T* panel, Index width) {
  constexpr Index lanes = lanes_of<T>;
  for (Index k = 0; k < depth; k += lanes) {
    Vector<T> square[lanes];
    HWY_UNROLL(16)
    for (Index j = 0; j < lanes; ++j) {
      square[j] = load_first(b.data + std::min(j, columns - 1) * b.column_stride + k, depth - k);
    }
    transpose<T>(square);
    HWY_UNROLL(16)
    for (Index i = 0; i < lanes; ++i) {
      hn::Store(square[i], Tag<T>(), panel + (k + i) * width);
    }
  }
}

/// Copies b into rows of `width`, a whole number of vectors.
template <class T>
void pack(MatrixView<T> b, Index depth, Index columns, T* panel, Index width) {
  if (b.column_stride == 1) {
    for (Index k = 0; k < depth; ++k) {
      for (Index j = 0; j < columns; j += lanes_of<T>) {
        hn::Store(load_first(b.at(k, j), columns - j), Tag<T>(), panel + k * width + j);
      }
    }
  } else if (b.row_stride == 1) {
    for (Index j = 0; j < columns; j += lanes_of<T>) {
      pack_columns(b.from(0, j), depth, columns - j, panel + j, width);
    }
  } else {
    for (Index k = 0; k < depth; ++k) {
      for (Index j = 0; j < width; ++j) {
        panel[k * width + j] = j < columns ? *b.at(k, j) : 0;
      }
    }
  }
}

/// Up to `Rows` rows from `first` on. The rows of b are contiguous and hold `Vectors` vectors.
template <int Rows, int Vectors, class T>
HWY_INLINE void multiply_tile(const MatrixProduct<T>& p, Index first) {
  constexpr Index lanes = lanes_of<T>;
  const Index rows = p.rows - first;
  Vector<T> sums[Rows][Vectors];
  Index offsets[Rows];
  HWY_UNROLL(6)
  for (Index i = 0; i < Rows; ++i) {
    offsets[i] = std::min(i, rows - 1) * p.a.row_stride;
    HWY_UNROLL(4)
    for (Index j = 0; j < Vectors; ++j) {
      sums[i][j] = hn::Zero(Tag<T>());
    }
  }
  for (Index k = 0; k < p.depth; ++k) {
    const T* a = p.a.at(first, k);
    const T* b = p.b.at(k, 0);
    Vector<T> row[Vectors];
    HWY_UNROLL(4)
    for (Index j = 0; j < Vectors; ++j) {
      row[j] = hn::LoadU(Tag<T>(), b + j * lanes);
    }
    HWY_UNROLL(6)
    for (Index i = 0; i < Rows; ++i) {
      const Vector<T> factor = hn::Set(Tag<T>(), a[offsets[i]]);
      HWY_UNROLL(4)
      for (Index j = 0; j < Vectors; ++j) {
        sums[i][j] = hn::MulAdd(factor, row[j], sums[i][j]);
      }
    }
  }
  // Copied, since a vector store may alias anything.
  const MatrixView<T> addend = p.addend.from(first, 0);
  T* const out = p.out + first * p.out_stride;
  const Index out_stride = p.out_stride;
  const Index last_count = p.columns - (Vectors - 1) * lanes;
  HWY_UNROLL(6)
  for (Index i = 0; i < Rows; ++i) {
    if (i < rows) {
      HWY_UNROLL(4)
      for (Index j = 0; j < Vectors; ++j) {
        const Index count = j == Vectors - 1 ? last_count : lanes;
        const T* from = addend.at(i, 0);
        const Vector<T> extra = addend.column_stride == 0 ? hn::Set(Tag<T>(), *from)
                                                          : load_first(from + j * lanes, count);
        store_first(hn::Add(sums[i][j], extra), out + i * out_stride + j * lanes, count);
      }
    }
  }
}

template <int Vectors, class T>
HWY_NOINLINE void multiply_panel(const MatrixProduct<T>& p) {
  if constexpr (Vectors > 1) {
    if (p.columns <= (Vectors - 1) * lanes_of<T>) {
      multiply_panel<Vectors - 1>(p);
      return;
    }
  }
  Index first = 0;
  for (; p.rows - first >= tile_rows - 1; first += tile_rows) {
    multiply_tile<tile_rows, Vectors>(p, first);
  }
  for (; first < p.rows; first += 2) {
    multiply_tile<2, Vectors>(p, first);
  }
}

/// For a result no wider than a tile.
template <class T>
void multiply_block(const MatrixProduct<T>& p) {
  HWY_ALIGN T panel[panel_depth * tile_vectors * lanes_of<T>];
  const Index width = divide_up(p.columns, lanes_of<T>) * lanes_of<T>;
  const bool reads_in_place = p.b.column_stride == 1 && width == p.columns && p.rows <= tile_rows;
  MatrixProduct<T> run = p;
  for (Index k = 0; k < p.depth; k += panel_depth) {
    run.depth = std::min(panel_depth, p.depth - k);
    run.a = p.a.from(0, k);
    run.b = p.b.from(k, 0);
    if (!reads_in_place) {
      pack(run.b, run.depth, p.columns, panel, width);
      run.b = {panel, width, 1};
    }
    multiply_panel<tile_vectors>(run);
    run.addend = {p.out, p.out_stride, 1};
  }
}

template <class T>
HWY_INLINE T dot(const T* x, const T* y, Index n) {
  constexpr Index lanes = lanes_of<T>;
  const Tag<T> tag;
  Vector<T> total = hn::Zero(tag);
  for (Index start = 0; start < n; start += panel_depth) {
    const Index end = std::min(n, start + panel_depth);
    Vector<T> sum = hn::Zero(tag);
    for (Index k = start; k < end; k += lanes) {
      sum = hn::MulAdd(load_first(x + k, end - k), load_first(y + k, end - k), sum);
    }
    total = hn::Add(total, sum);
  }
  return hn::GetLane(hn::SumOfLanes(tag, total));
}

/// For contiguous rows of a and columns of b.
template <class T>
void multiply_by_dots(const MatrixProduct<T>& p) {
  for (Index j = 0; j < p.columns; ++j) {
    for (Index i = 0; i < p.rows; ++i) {
      p.out[i * p.out_stride + j] = dot(p.a.at(i, 0), p.b.at(0, j), p.depth) + *p.addend.at(i, j);
    }
  }
}

/// Whether packing would cost as much as the product, or would leave most lanes empty.
template <class T>
bool is_thin(const MatrixProduct<T>& p) {
  return p.a.column_stride == 1 && p.b.row_stride == 1 && p.depth >= 2 * lanes_of<T> &&
         std::min(p.rows, p.columns) <= 2;
}

template <class T>
void multiply_in_blocks(const MatrixProduct<T>& p) {
  const auto kernel = is_thin(p) ? multiply_by_dots<T> : multiply_block<T>;
  const Index vectors = divide_up(p.columns, lanes_of<T>);
  if (vectors <= tile_vectors && p.rows <= tile_rows) {
    kernel(p);
    return;
  }
  const Index threads =
      threads_for_products(static_cast<double>(p.rows * p.columns) * static_cast<double>(p.depth));
  // Blocks are made even, and as far as possible a multiple of the threads in number. Splitting the
  // rows comes second, since it repeats the packing.
  const Index tiles = divide_up(p.rows, tile_rows);
  Index across = divide_up(vectors, tile_vectors);
  Index down = divide_up(p.rows, block_rows);
  if (across >= threads) {
    across = std::min(vectors, divide_up(across, threads) * threads);
  } else {
    down = std::min(tiles, divide_up(down, threads) * threads);
  }
  const auto run = [&](Index block) {
    const auto row = [&](Index i) { return std::min(p.rows, tiles * i / down * tile_rows); };
    const auto column = [&](Index j) {
      return std::min(p.columns, divide_up(vectors * j, across) * lanes_of<T>);
    };
    const Index i = row(block / across);
    const Index j = column(block % across);
    kernel({.rows = row(block / across + 1) - i,
            .columns = column(block % across + 1) - j,
            .depth = p.depth,
            .a = p.a.from(i, 0),
            .b = p.b.from(0, j),
            .out = p.out + i * p.out_stride + j,
            .out_stride = p.out_stride,
            .addend = p.addend.from(i, j)});
  };
  parallel_for(across * down, threads, std::cref(run));
}

}  // namespace

void float_product_kernel(const MatrixProduct<float>& p) { multiply_in_blocks(p); }
void double_product_kernel(const MatrixProduct<double>& p) { multiply_in_blocks(p); }

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

HWY_EXPORT(float_product_kernel);
HWY_EXPORT(double_product_kernel);

namespace {

/// Leaves the kernel only products that have terms and an addend.
template <class T>
void multiply_with(void (*kernel)(const MatrixProduct<T>&), MatrixProduct<T> p) {
  static constexpr T zero = 0;
  if (p.rows == 0 || p.columns == 0) {
    return;
  }
  if (p.addend.data == nullptr) {
    p.addend = {&zero, 0, 0};
  }
  if (p.depth == 0) {
    p.depth = 1;
    p.a = p.b = {&zero, 0, 0};
  }
  // A single column would fill one lane, and its transpose fills them all.
  if (p.columns == 1 && p.out_stride == 1 && p.a.row_stride == 1 &&
      (p.addend.row_stride == 0 || p.addend.row_stride == 1)) {
    p = {1,
         p.rows,
         p.depth,
         p.b.transposed(),
         p.a.transposed(),
         p.out,
         p.rows,
         p.addend.transposed()};
  }
  kernel(p);
}

}  // namespace

Index threads_for_products(double multiply_adds) {
  // About 10 microseconds of work, which is several times the cost of sharing it.
  constexpr double least_per_thread = 5e5;
  if (multiply_adds < 2 * least_per_thread) {
    return 1;
  }
  const auto available = static_cast<double>(thread_count(std::nullopt));
  return static_cast<Index>(std::min(available, multiply_adds / least_per_thread));
}

void multiply(const MatrixProduct<float>& product) {
  multiply_with(HWY_DYNAMIC_DISPATCH(float_product_kernel), product);
}

void multiply(const MatrixProduct<double>& product) {
  multiply_with(HWY_DYNAMIC_DISPATCH(double_product_kernel), product);
}

}  // namespace relent::detail
#endif
