#pragma once

#include <string_view>
#include <vector>

#include "distributions/model/model.hpp"

// What the distributions that are built from others share.
namespace relent::detail::inline composite {

/// Refuses an empty list, and one so deeply nested that its owner's spec would not parse.
void require_parts(std::string_view owner, std::string_view name,
                   const std::vector<AnyDistribution>& parts);

/// Whether they are one object, or members of one family with equal arguments.
bool are_identical(const Model& a, const Model& b);

}  // namespace relent::detail::inline composite
