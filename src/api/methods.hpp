#pragma once

#include "engine/estimator.hpp"

namespace relent::detail::inline api {

/// Refuses a method that cannot be asked for.
void require_usable(Method method);

/// The divergence of one pair by `method`, or by the best method if that is `automatic`.
/// `must_sample` leaves out those that do not.
PairEstimate estimate_pair(Task task, Method method, bool must_sample);

}  // namespace relent::detail::inline api
