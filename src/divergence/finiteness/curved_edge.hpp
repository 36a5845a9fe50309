#pragma once

#include <array>
#include <vector>

#include "distributions/model/model.hpp"

// The edge u^-theta + v^-theta = 1 of the hole that a negative Clayton copula leaves in a support.
namespace relent::detail::inline finiteness {

using PlanePoint = std::array<Point, 2>;

/// Where a point lies. It is on the edge if rounding could put it on either side.
enum class EdgeSide { hole, edge, support };

bool has_hole(const Model& model);  ///< Whether the model is a copula joint with a hole.

/// The side of a point for a joint that has a hole. The marginals' own supports play no part.
EdgeSide side_of_edge(const Model& joint, const PlanePoint& point);

/// Points along the edge of a joint that has a hole, out to tail probabilities of 1e-300. None is
/// in the hole.
std::vector<PlanePoint> points_along_edge(const Model& joint);

/// Whether the joint's density to this power is not integrable at its edge, and `other` is known
/// not to share that edge.
bool diverges_at_edge(const Model& joint, const Model& other, double power);

}  // namespace relent::detail::inline finiteness
