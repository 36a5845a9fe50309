#pragma once

#include "engine/task.hpp"

namespace relent::detail::inline quadrature {

bool allows_quadrature(const Task& task);
PairEstimate estimate_by_quadrature(const Task& task);

}  // namespace relent::detail::inline quadrature
