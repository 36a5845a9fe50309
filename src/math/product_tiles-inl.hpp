// The inner loops of a matrix product, which keep a tile of the result in registers.
#if defined(RELENT_MATH_PRODUCT_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_PRODUCT_TILES_INL
#undef RELENT_MATH_PRODUCT_TILES_INL
#else
#define RELENT_MATH_PRODUCT_TILES_INL
#endif

#include <algorithm>

#include "math/matrix_product.hpp"
#include "math/partial_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

// A tile, a row of the panel and an element of a take 29 of 32 registers, or 15 of 16.
inline constexpr int tile_rows = 6;
inline constexpr int tile_vectors = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;
/// Terms are summed from zero in runs of this many, which bounds a panel at 64 KiB and slows the
/// growth of rounding errors.
inline constexpr Index panel_depth = 256;

/// Where the rows and the columns of a start: here, by its strides.
struct Strided {
  [[nodiscard]] static Index row(Index i, Index stride) { return i * stride; }
  [[nodiscard]] static Index column(Index k, Index stride) { return k * stride; }
};

/// Up to `Rows` rows from `first` on. The rows of b are contiguous and hold `Vectors` vectors, of
/// which the last may overlap the one before it.
template <int Rows, int Vectors, class T, class Layout>
HWY_INLINE void multiply_tile(const MatrixProduct<T>& p, Layout layout, Index first) {
  constexpr Index width = lanes_of<T>;
  const Tag<T> tag;
  const Index rows = p.rows - first;
  const Index last = Vectors == 1 ? 0 : p.columns - width;
  const auto column = [=](int j) { return j == Vectors - 1 ? last : j * width; };
  Vector<T> sums[Rows][Vectors];
  Index offsets[Rows];
  unrolled<Rows>([&](auto i) HWY_ATTR {
    offsets[i] = layout.row(first + std::min<Index>(i, rows - 1), p.a.row_stride);
    unrolled<Vectors>([&](auto j) HWY_ATTR { sums[i][j] = hn::Zero(tag); });
  });
  for (Index k = 0; k < p.depth; ++k) {
    const T* a = p.a.data + layout.column(k, p.a.column_stride);
    const T* b = p.b.at(k, 0);
    Vector<T> row[Vectors];
    unrolled<Vectors>([&](auto j) HWY_ATTR { row[j] = hn::LoadU(tag, b + column(j)); });
    unrolled<Rows>([&](auto i) HWY_ATTR {
      const Vector<T> factor = hn::Set(tag, a[offsets[i]]);
      unrolled<Vectors>([&](auto j)
                            HWY_ATTR { sums[i][j] = hn::MulAdd(factor, row[j], sums[i][j]); });
    });
  }
  // Copied, since a vector store may alias anything.
  const MatrixView<T> addend = p.addend.from(first, 0);
  T* const out = p.out + first * p.out_stride;
  const Index out_stride = p.out_stride;
  const Index count = Vectors == 1 ? p.columns : width;
  unrolled<Rows>([&](auto i) HWY_ATTR {
    if (i >= rows) {
      return;
    }
    // The addend may be the result, so a row is read before any of it is written.
    const T* from = addend.at(i, 0);
    Vector<T> row[Vectors];
    unrolled<Vectors>([&](auto j) HWY_ATTR {
      row[j] = sums[i][j] + (addend.column_stride == 0 ? hn::Set(tag, *from)
                                                       : load_first(from + column(j), count));
    });
    unrolled<Vectors>(
        [&](auto j) HWY_ATTR { store_first(row[j], out + i * out_stride + column(j), count); });
  });
}

/// The whole of a product whose b is a panel of at most `Vectors` vectors.
template <int Vectors, class T, class Layout = Strided>
HWY_NOINLINE HWY_FLATTEN void multiply_panel(const MatrixProduct<T>& p, Layout layout = {}) {
  if constexpr (Vectors > 1) {
    if (p.columns <= (Vectors - 1) * lanes_of<T>) {
      multiply_panel<Vectors - 1>(p, layout);
      return;
    }
  }
  // It takes eight sums to hide the latency of the multiply-adds.
  constexpr int rows = Vectors == 1 ? 8 : tile_rows;
  Index first = 0;
  for (; p.rows - first >= (Vectors == 1 ? 3 : rows - 1); first += rows) {
    multiply_tile<rows, Vectors>(p, layout, first);
  }
  for (; first < p.rows; first += 2) {
    multiply_tile<2, Vectors>(p, layout, first);
  }
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
