// A panel of b, a few vectors wide, is packed so that its rows are contiguous. Each tile of the
// result then stays in registers while it goes down the panel. The elements of a are broadcast from
// where they lie, so its strides do not matter.
#include "math/matrix_product.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <type_traits>

#include "core/divide_up.hpp"
#include "core/parallel.hpp"

#include <hwy/foreach_target.h>

#include "math/product_tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {
namespace {

/// The most rows that share one packing. Their part of the result stays in the second-level cache.
constexpr Index block_rows = 512;

/// Packs at most a vector's width of contiguous columns. It writes whole squares.
template <class T>
HWY_NOINLINE HWY_FLATTEN void pack_columns(const MatrixView<T>& b, Index depth, Index columns,
                                           T* panel, Index width) {
  constexpr int lanes = lanes_of<T>;
  for (Index k = 0; k < depth; k += lanes) {
    Vector<T> square[lanes];
    unrolled<lanes>([&](auto j) HWY_ATTR {
      square[j] = j < columns ? load_first(b.data + j * b.column_stride + k, depth - k)
                              : hn::Zero(Tag<T>());
    });
    transpose_square<T>(square);
    unrolled<lanes>([&](auto i)
                        HWY_ATTR { hn::Store(square[i], Tag<T>(), panel + (k + i) * width); });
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

/// For a result no wider than a tile.
template <class T>
void multiply_block(const MatrixProduct<T>& p) {
  HWY_ALIGN T panel[panel_depth * tile_vectors * lanes_of<T>];
  const Index width = divide_up(p.columns, lanes_of<T>) * lanes_of<T>;
  const bool reads_in_place = p.b.column_stride == 1 && p.columns >= lanes_of<T> &&
                              (p.rows <= tile_rows || p.depth <= tile_rows);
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

/// Column j of `Rows` rows from `first` on, for contiguous rows of a and columns of b.
template <int Rows, class T>
HWY_INLINE void dots(const MatrixProduct<T>& p, Index first, Index j) {
  constexpr Index lanes = lanes_of<T>;
  const Tag<T> tag;
  Vector<T> totals[Rows];
  unrolled<Rows>([&](auto i) HWY_ATTR { totals[i] = hn::Zero(tag); });
  for (Index start = 0; start < p.depth; start += panel_depth) {
    const Index end = std::min(p.depth, start + panel_depth);
    Vector<T> sums[Rows];
    unrolled<Rows>([&](auto i) HWY_ATTR { sums[i] = hn::Zero(tag); });
    const auto add_terms = [&](Index k, Index count) HWY_ATTR {
      const Vector<T> column = load_first(p.b.at(0, j) + k, count);
      unrolled<Rows>([&](auto i) HWY_ATTR {
        sums[i] = hn::MulAdd(load_first(p.a.at(first + i, 0) + k, count), column, sums[i]);
      });
    };
    Index k = start;
    for (; k + lanes <= end; k += lanes) {
      add_terms(k, lanes);
    }
    if (k < end) {
      add_terms(k, end - k);
    }
    unrolled<Rows>([&](auto i) HWY_ATTR { totals[i] = totals[i] + sums[i]; });
  }
  unrolled<Rows>([&](auto i) HWY_ATTR {
    p.out[(first + i) * p.out_stride + j] =
        hn::GetLane(hn::SumOfLanes(tag, totals[i])) + *p.addend.at(first + i, j);
  });
}

template <class T>
HWY_FLATTEN void multiply_by_dots(const MatrixProduct<T>& p) {
  for (Index j = 0; j < p.columns; ++j) {
    Index i = 0;
    for (; i + 4 <= p.rows; i += 4) {
      dots<4>(p, i, j);
    }
    for (; i < p.rows; ++i) {
      dots<1>(p, i, j);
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
  const Index threads =
      threads_for_products(static_cast<double>(p.rows * p.columns) * static_cast<double>(p.depth));
  if (vectors <= tile_vectors && p.rows <= (threads == 1 ? block_rows : tile_rows)) {
    kernel(p);
    return;
  }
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

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline math {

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

}  // namespace relent::detail::inline math
#endif
