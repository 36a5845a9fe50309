#include "distributions/copulas/marginal_tails.hpp"

#include <algorithm>
#include <cmath>

namespace relent::detail::inline copulas {

void marginal_tails(const Model& marginal, const Points& points, MarginalTails& out) {
  const Index n = points.size();
  marginal.cumulative(points, out.lower.first(n));
  std::fill_n(out.log_far + 0, n, 0.0);
  // 1 - cdf loses at most 6 bits above this, and only the few points below it leave the vector
  // path.
  constexpr double least_by_subtraction = 1.0 / 64;
  const double least_upper = least_accurate_tail(marginal, Tail::upper);
  for (Index i = 0; i < n; ++i) {
    out.upper[i] = 1 - out.lower[i];
    if (out.lower[i] >= MarginalTails::far && out.upper[i] >= least_by_subtraction) [[likely]] {
      continue;
    }
    const Point point = point_at(points.detail_columns()[0], i);
    if (out.lower[i] < MarginalTails::far) {
      out.log_far[i] = marginal.log_tail_probability(point, Tail::lower);
      continue;
    }
    out.upper[i] = marginal.tail_probability(point, Tail::upper);
    if (out.upper[i] < least_upper) {
      out.log_far[i] = marginal.log_tail_probability(point, Tail::upper);
      out.upper[i] = std::exp(out.log_far[i]);
    }
  }
}

}  // namespace relent::detail::inline copulas
