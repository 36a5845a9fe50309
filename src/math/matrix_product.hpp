#pragma once

#include "relent/types.hpp"

namespace relent::detail::inline math {

/// Element (i, j) is data[i * row_stride + j * column_stride]. A stride of 0 repeats a row or a
/// column. No alignment or padding is needed.
template <class T>
struct MatrixView {
  const T* data = nullptr;
  Index row_stride = 0;
  Index column_stride = 0;

  [[nodiscard]] const T* at(Index i, Index j) const {
    return data + i * row_stride + j * column_stride;
  }
  /// The submatrix whose top left element is (i, j).
  [[nodiscard]] MatrixView from(Index i, Index j) const {
    return {at(i, j), row_stride, column_stride};
  }
  [[nodiscard]] MatrixView transposed() const { return {data, column_stride, row_stride}; }
};

/// out = a b + addend, where a is `rows` by `depth` and b is `depth` by `columns`.
template <class T>
struct MatrixProduct {
  Index rows = 0;
  Index columns = 0;
  Index depth = 0;  ///< The inner dimension: a's columns and b's rows.
  MatrixView<T> a;
  MatrixView<T> b;
  T* out = nullptr;      ///< The result, which overlaps neither a nor b. Each row is contiguous.
  Index out_stride = 0;  ///< Elements from one row of `out` to the next.
  /// An optional matrix to add, with a column stride of 0 or 1: {bias, 0, 1} adds a bias per
  /// column, {bias, 1, 0} a bias per row, and {out, out_stride, 1} accumulates.
  MatrixView<T> addend = {};
};

/// The number of threads worth using for this many multiply-adds.
Index threads_for_products(double multiply_adds);

/// Computes out = a b + addend. The order of each sum depends on the sizes, the strides and the
/// instruction set, and never on the number of threads.
void multiply(const MatrixProduct<float>& product);
void multiply(const MatrixProduct<double>& product);

}  // namespace relent::detail::inline math
