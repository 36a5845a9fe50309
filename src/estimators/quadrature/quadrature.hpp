#pragma once

#include "engine/task.hpp"

namespace relent::detail::inline quadrature {

/// Whether the pair is univariate, splits into independent marginals, or is a short discrete sum.
bool allows_quadrature(const Task& task);
PairEstimate estimate_by_quadrature(const Task& task);

}  // namespace relent::detail::inline quadrature
