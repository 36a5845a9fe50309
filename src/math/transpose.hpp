#pragma once

#include "relent/types.hpp"

namespace relent::detail::inline math {

/// Writes the transpose of a matrix of this size. The strides are from one row to the next.
void transpose_matrix(Index rows, Index columns, const float* from, Index from_stride, float* to,
                      Index to_stride);
void transpose_matrix(Index rows, Index columns, const double* from, Index from_stride, double* to,
                      Index to_stride);

}  // namespace relent::detail::inline math
