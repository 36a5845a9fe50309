#pragma once

#include "engine/task.hpp"

// Checks of a sampled result by other methods. They add warnings, and leave the value and its error
// as they are.
namespace relent::detail::inline api {

/// Adds `not_normalized` if the density of a user's class, in either side as a whole or as a part,
/// does not integrate to 1.
void check_user_classes(const Task& task, PairEstimate& result);

/// Compares a result of independent draws with a closed form, or if it is in doubt with quadrature
/// or a short run of `qmc`. Adds `rare_region` if they disagree.
void cross_check(const Task& task, PairEstimate& result);

}  // namespace relent::detail::inline api
