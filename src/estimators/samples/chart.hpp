#pragma once

#include <functional>
#include <span>
#include <vector>

#include "estimators/samples/rows.hpp"
#include "estimators/samples/warp.hpp"
#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline samples {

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
  [[nodiscard]] Rows mapped(Rows rows) const;
  /// How many numbers were fitted, beyond a linear map's.
  [[nodiscard]] Index parameter_count() const;
};

/// Divides each column by its standard deviation over all the rows.
Chart standardising_chart(std::span<const Rows* const> samples);

/// Whitens a sample, with warps before or after that where a normal mixture then fits better and
/// `go_on` allows. The rows are in random order. `other` is the other sample, or has no rows.
Chart fitted_chart(const Rows& rows, const Rows& other, Index threads,
                   const std::function<bool()>& go_on);

}  // namespace relent::detail::inline samples
