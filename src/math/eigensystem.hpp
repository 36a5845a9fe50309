#pragma once

#include <vector>

#include "math/cholesky.hpp"

namespace relent::detail::inline math {

struct Eigensystem {
  /// In increasing order.
  std::vector<double> values{};
  /// A unit vector per row.
  SquareMatrix vectors{0};
};

Eigensystem eigensystem(const SquareMatrix& symmetric);

}  // namespace relent::detail::inline math
