#pragma once

#include <vector>

#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline kernels {

/// P(Z <= upper) for standard normals with a positive definite correlation matrix. The same input
/// gives the same bits. It stops at a relative standard error of 1e-6, or after 2^18 points, or
/// fewer above about 100 dimensions.
double normal_orthant_probability(const SquareMatrix& correlation,
                                  const std::vector<double>& upper);

}  // namespace relent::detail::inline kernels
