#pragma once

#include "distributions/model/tails.hpp"
#include "math/batch.hpp"
#include "relent/points.hpp"

namespace relent::detail::inline copulas {

/// A copula's argument u = F(x) for a batch of points. It holds `lower` = u and `upper` = 1 - u,
/// each to its own relative accuracy.
struct MarginalTails {
  static constexpr double far =
      least_plain_tail;  ///< A smaller tail may have lost digits to underflow.

  Batch lower;    ///< u = P(X <= x)
  Batch upper;    ///< 1 - u = P(X > x)
  Batch log_far;  ///< log(min(lower, upper)), valid only where that minimum is below `far`.
};

/// Writes F(x) and 1 - F(x) for a continuous univariate marginal with a cdf F and a quantile.
void marginal_tails(const Model& marginal, const Points& points, MarginalTails& out);

}  // namespace relent::detail::inline copulas
