#pragma once

#include "distributions/model/model.hpp"

namespace relent::detail::inline finiteness {

/// As `steepest_ray`, for two continuous coordinates with any tails and any copula. Its paths go
/// towards the corners of the support, and keep the ratio of the logs of `own`'s two marginal
/// tails.
double steepest_corner(const Model& own, const Model& other);

}  // namespace relent::detail::inline finiteness
