#pragma once

#include <functional>

#include "engine/task.hpp"

namespace relent::detail::inline engine {

/// Samples up to the task's count, or until its tolerance is met or it is stopped.
/// `estimate_at(n)` draws until it has about n samples in all, and returns the estimate so far.
/// Each n but the cap is a whole number of blocks that depends only on the estimates before it, so
/// the result does not depend on the threads.
PairEstimate sample_until_done(const Task& task,
                               const std::function<PairEstimate(Index)>& estimate_at);

/// The warning `tolerance_not_met`. `limit` is what came first: "the cap of 100 samples".
Warning tolerance_not_met(const std::string& limit);
/// The warning that the user has stopped the work.
Warning interrupted();

}  // namespace relent::detail::inline engine
