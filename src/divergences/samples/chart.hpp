#pragma once

#include <span>
#include <vector>

#include "divergences/samples/rows.hpp"
#include "divergences/samples/warp.hpp"
#include "math/cholesky.hpp"

namespace relent::detail {

/// The coordinates in which distances are measured. A divergence is the same in any, but the error
/// of its estimate is not.
struct Chart {
  /// A warp of each column, and then a linear map unless that is empty.
  struct Layer {
    std::vector<Warp> warps{};
    SquareMatrix mixing{0};
    double log_determinant = 0;
  };

  std::vector<Layer> layers{};

  /// Maps the rows, and returns the log of the Jacobian at each.
  std::vector<double> apply(Rows& rows, Index threads) const;
};

/// Divides each column by its standard deviation over all the rows.
Chart standardising_chart(std::span<const Rows* const> samples);

/// Whitens the samples, with warps before or after that where normal mixtures then fit better. The
/// rows are in random order.
Chart fitted_chart(std::span<const Rows* const> samples, Index threads);

}  // namespace relent::detail
