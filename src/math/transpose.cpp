#include "math/transpose.hpp"

#include <hwy/foreach_target.h>

#include "math/partial_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {
namespace {

template <class T>
HWY_INLINE void transpose_by_squares(Index rows, Index columns, const T* from, Index from_stride,
                                     T* to, Index to_stride) {
  constexpr int size = lanes_of<T>;
  for (Index i = 0; i < rows; i += size) {
    for (Index j = 0; j < columns; j += size) {
      Vector<T> square[size];
      unrolled<size>([&](auto k) HWY_ATTR {
        square[k] = i + k < rows ? load_first(from + (i + k) * from_stride + j, columns - j)
                                 : hn::Zero(Tag<T>());
      });
      transpose_square<T>(square);
      unrolled<size>([&](auto k) HWY_ATTR {
        if (j + k < columns) {
          store_first(square[k], to + (j + k) * to_stride + i, rows - i);
        }
      });
    }
  }
}

}  // namespace

HWY_FLATTEN void transpose_floats(Index rows, Index columns, const float* from, Index from_stride,
                                  float* to, Index to_stride) {
  transpose_by_squares(rows, columns, from, from_stride, to, to_stride);
}

HWY_FLATTEN void transpose_doubles(Index rows, Index columns, const double* from, Index from_stride,
                                   double* to, Index to_stride) {
  transpose_by_squares(rows, columns, from, from_stride, to, to_stride);
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline math {

HWY_EXPORT(transpose_floats);
HWY_EXPORT(transpose_doubles);

void transpose_matrix(Index rows, Index columns, const float* from, Index from_stride, float* to,
                      Index to_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_floats)(rows, columns, from, from_stride, to, to_stride);
}

void transpose_matrix(Index rows, Index columns, const double* from, Index from_stride, double* to,
                      Index to_stride) {
  HWY_DYNAMIC_DISPATCH(transpose_doubles)(rows, columns, from, from_stride, to, to_stride);
}

}  // namespace relent::detail::inline math
#endif
