#pragma once

#include <vector>

#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline linear_algebra {

struct Eigensystem {
  std::vector<double> values{};  ///< The eigenvalues, in increasing order.
  SquareMatrix vectors{0};       ///< Row i is the unit eigenvector of values[i].
};

Eigensystem eigensystem(const SquareMatrix& symmetric);

}  // namespace relent::detail::inline linear_algebra
