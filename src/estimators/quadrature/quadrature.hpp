#pragma once

#include "engine/task.hpp"

namespace relent::detail::inline quadrature {

/// Whether the pair is univariate, splits into independent marginals, or is a short discrete sum.
bool allows_quadrature(const Task& task);
PairEstimate estimate_by_quadrature(const Task& task);

/// The warning `not_normalized` for each user's class whose mass is not 1, in a univariate pair or
/// a pair of independent joints. Quadrature gives it by itself, and this is for other methods.
std::vector<Warning> check_normalization(const Task& task);

}  // namespace relent::detail::inline quadrature
