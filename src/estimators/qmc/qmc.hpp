#pragma once

#include "engine/task.hpp"

namespace relent::detail::inline qmc {

bool allows_qmc(const Task& task);  ///< Whether the pair is univariate or has Sobol points.
PairEstimate estimate_by_qmc(const Task& task);  ///< By randomised quasi-Monte Carlo.

}  // namespace relent::detail::inline qmc
