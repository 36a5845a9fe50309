#include "nn/convolution/gathered_product.hpp"

#include <algorithm>

#include "core/divide_up.hpp"

#include <hwy/foreach_target.h>

#include "math/product_tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline convolution {
namespace {

/// Where the rows and the columns of a start, by two tables.
struct Gathered {
  const Index* rows;
  const Index* columns;
  [[nodiscard]] Index row(Index i, Index /*stride*/) const { return rows[i]; }
  [[nodiscard]] Index column(Index k, Index /*stride*/) const { return columns[k]; }
};

template <class T>
void multiply_gathered_panels(const MatrixProduct<T>& p, Gathered layout) {
  constexpr Index width = tile_vectors * lanes_of<T>;
  // These panels are shallower, to leave room in the first-level cache for the scattered a.
  const Index depth = divide_up(p.depth, divide_up(p.depth, panel_depth / 2));
  for (Index j = 0; j < p.columns; j += width) {
    MatrixProduct<T> run = p;
    run.columns = std::min(width, p.columns - j);
    run.out = p.out + j;
    run.addend = p.addend.from(0, j);
    for (Index k = 0; k < p.depth; k += depth) {
      run.depth = std::min(depth, p.depth - k);
      run.b = p.b.from(k, j);
      multiply_panel<tile_vectors>(run, Gathered{layout.rows, layout.columns + k});
      run.addend = {run.out, p.out_stride, 1};
    }
  }
}

}  // namespace

void float_gathered_kernel(const MatrixProduct<float>& p, const Index* rows, const Index* depths) {
  multiply_gathered_panels(p, {rows, depths});
}
void double_gathered_kernel(const MatrixProduct<double>& p, const Index* rows,
                            const Index* depths) {
  multiply_gathered_panels(p, {rows, depths});
}

}  // namespace relent::detail::HWY_NAMESPACE::inline convolution
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline convolution {

HWY_EXPORT(float_gathered_kernel);
HWY_EXPORT(double_gathered_kernel);

void multiply_gathered(const MatrixProduct<float>& product, const Index* rows,
                       const Index* depths) {
  HWY_DYNAMIC_DISPATCH(float_gathered_kernel)(product, rows, depths);
}

void multiply_gathered(const MatrixProduct<double>& product, const Index* rows,
                       const Index* depths) {
  HWY_DYNAMIC_DISPATCH(double_gathered_kernel)(product, rows, depths);
}

}  // namespace relent::detail::inline convolution
#endif
