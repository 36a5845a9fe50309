#pragma once

#include <span>

#include "engine/estimator.hpp"
#include "math/residuals.hpp"
#include "math/running_sums.hpp"

namespace relent::detail::inline engine {

/// The divergence and its standard error, when each integral is the sum of its column's means over
/// some independent sets of samples. Empty sets are ignored. The error is by the delta method.
PairEstimate close_means(const Formula& formula, std::span<const RunningSums> sets);
PairEstimate close_means(const Formula& formula, std::span<const Residuals> sets);

}  // namespace relent::detail::inline engine
