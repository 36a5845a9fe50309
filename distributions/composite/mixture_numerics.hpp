#pragma once

#include "distributions/model/model.hpp"

// What a mixture has no formula for.
namespace relent::detail::inline composite {

/// The quantile of a univariate mixture with a cdf. If continuous, it is anchored where the nearest
/// component anchors its own points. In the lower tail the probability may be above 1/2.
Point mixture_quantile(const Model& mixture, double probability, Tail tail);

}  // namespace relent::detail::inline composite
