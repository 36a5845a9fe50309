#pragma once

#include "engine/task.hpp"

namespace relent::detail::inline qmc {

bool allows_qmc(const Task& task);
PairEstimate estimate_by_qmc(const Task& task);

}  // namespace relent::detail::inline qmc
