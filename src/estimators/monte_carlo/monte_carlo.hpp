#pragma once

#include "engine/block_loop.hpp"

namespace relent::detail::inline monte_carlo {

/// Runs `loop` until the task is done. `estimate` turns the sums so far and their number of samples
/// into a result, by default from the plain means.
PairEstimate run_blocks(const Task& task, Method method, BlockLoop& loop,
                        const std::function<PairEstimate(const Sums&, Index)>& estimate = {});

PairEstimate estimate_by_mc(const Task& task);  ///< By plain Monte Carlo.
PairEstimate estimate_by_cv(const Task& task);  ///< By Monte Carlo with control variates.
/// By importance sampling from the proposal.
PairEstimate estimate_by_importance(const Task& task);

}  // namespace relent::detail::inline monte_carlo
