#pragma once

#include "math/special/convex_gaps.hpp"

// The total variation distance between two members of a family of location and scale. `shift` is
// q's location less p's. Each keeps its relative accuracy when the two are nearly equal.
namespace relent::detail::inline special {

double normal_total_variation(Wide shift, const Change& scale);       ///< shift = q loc - p loc
double laplace_total_variation(Wide shift, const Change& scale);      ///< shift = q loc - p loc
double exponential_total_variation(Wide shift, const Change& scale);  ///< shift = q loc - p loc
double uniform_total_variation(Wide shift, const Change& scale);      ///< shift = q loc - p loc

}  // namespace relent::detail::inline special
