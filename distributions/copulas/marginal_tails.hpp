#pragma once

#include "distributions/model/model.hpp"
#include "math/batch.hpp"
#include "relent/points.hpp"

namespace relent::detail::inline copulas {

/// A copula's argument u = F(x) for a batch of points. It holds `lower` = u and `upper` = 1 - u,
/// each to its own relative accuracy.
struct MarginalTails {
  /// A tail below this may have lost digits to underflow.
  static constexpr double far = 1e-290;

  Batch lower;
  Batch upper;
  /// log(min(lower, upper)), which is valid only where that minimum is below `far`.
  Batch log_far;
};

/// The marginal is continuous and univariate, with a cdf and a quantile.
void marginal_tails(const Model& marginal, const Points& points, MarginalTails& out);

}  // namespace relent::detail::inline copulas
