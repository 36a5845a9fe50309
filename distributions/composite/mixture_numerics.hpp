#pragma once

#include <optional>
#include <vector>

#include "distributions/model/model.hpp"

// What a mixture has no formula for.
namespace relent::detail::inline composite {

/// The quantile of a univariate mixture with a cdf. If continuous, it is anchored where the nearest
/// component anchors its own points. In the lower tail the probability may be above 1/2.
Point mixture_quantile(const Model& mixture, double probability, Tail tail);

/// The entropy of a univariate mixture, by integration or summation. Nothing if a component has no
/// quantile, or if the sum has more than 10^8 terms.
std::optional<double> mixture_entropy(const Model& mixture);

/// The union of the intervals, as disjoint intervals in increasing order.
SupportSet interval_union(std::vector<Interval> intervals, Space space);

}  // namespace relent::detail::inline composite
