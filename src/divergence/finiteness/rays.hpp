#pragma once

#include "distributions/model/model.hpp"

namespace relent::detail::inline finiteness {

/// The greatest ratio that a search finds of -log `other` to -log `own`, far out along a ray. The
/// integral of own^a other^(1 - a) diverges if the ratio is above a / (a - 1). `own` is a single
/// component, and `other` may be a mixture. It knows tails like a normal's and the faces of a
/// Dirichlet, and otherwise returns 0.
double steepest_ray(const Model& own, const Model& other);

/// Whether the density is within constant factors of the product of its marginals.
bool is_nearly_product(const Model& model);

}  // namespace relent::detail::inline finiteness
