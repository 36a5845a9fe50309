#pragma once

#include <vector>

#include "distributions/model/model.hpp"

// What the supports of multivariate models show that those of single coordinates do not. A support
// is a union over components of boxes, each perhaps with a hole or with a fixed sum of coordinates.
// A search that would take too long stops early, so false means only "not known".
namespace relent::detail::inline finiteness {

/// Whether `own` is known to have mass where no component of `other` has any.
bool has_mass_outside_components(const Model& own, const Model& other);

/// Whether no component of p has mass in common with a component of q.
bool are_components_disjoint(const Model& p, const Model& q);

/// The lines along one coordinate through the support of the product `own` meet different groups of
/// the `components`. Returns the groups that leave some component out.
std::vector<std::vector<const Model*>> groups_along(const Model& own, Index coordinate,
                                                    const std::vector<const Model*>& components);

}  // namespace relent::detail::inline finiteness
