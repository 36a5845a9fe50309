#pragma once

#include <optional>
#include <span>

#include "distributions/model/model.hpp"

namespace relent::detail::inline composite {

/// The distribution of some distinct coordinates in the order given, if it is known and has a
/// density. It may borrow from `model`.
std::optional<AnyDistribution> marginal_over(const Model& model,
                                             std::span<const Index> coordinates);

}  // namespace relent::detail::inline composite
