#pragma once

#include <span>

#include "engine/task.hpp"
#include "math/residuals.hpp"
#include "math/running_sums.hpp"

namespace relent::detail::inline engine {

/// The divergence and its standard error, by the delta method. The formula's integral k is the
/// sum, over independent sets of samples, of the mean of column k. Empty sets are ignored.
PairEstimate delta_method(const Formula& formula, std::span<const RunningSums> sets);
/// The divergence and its delta-method standard error, from means adjusted by control variates.
PairEstimate delta_method(const Formula& formula, std::span<const Residuals> sets);

}  // namespace relent::detail::inline engine
