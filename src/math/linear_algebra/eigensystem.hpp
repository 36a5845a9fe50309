#pragma once

#include <vector>

#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline linear_algebra {

struct Eigensystem {
  /// The eigenvalues, in increasing order.
  std::vector<double> values{};
  /// Row i is the unit eigenvector of values[i].
  SquareMatrix vectors{0};
};

Eigensystem eigensystem(const SquareMatrix& symmetric);

}  // namespace relent::detail::inline linear_algebra
