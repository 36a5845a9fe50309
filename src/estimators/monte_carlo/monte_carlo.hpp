#pragma once

#include "engine/estimator.hpp"

namespace relent::detail::inline monte_carlo {

PairEstimate estimate_by_mc(const Task& task);
PairEstimate estimate_by_cv(const Task& task);
PairEstimate estimate_by_importance(const Task& task);

}  // namespace relent::detail::inline monte_carlo
