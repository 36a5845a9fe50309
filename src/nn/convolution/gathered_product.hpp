#pragma once

#include "math/matrix_product.hpp"

namespace relent::detail::inline convolution {

/// `multiply` on one thread, where element (i, k) of a is a.data[rows[i] + depths[k]]. The rows of
/// b are contiguous, `columns` is a multiple of 64 bytes, and there is an addend.
void multiply_gathered(const MatrixProduct<float>& product, const Index* rows, const Index* depths);
void multiply_gathered(const MatrixProduct<double>& product, const Index* rows,
                       const Index* depths);

}  // namespace relent::detail::inline convolution
