#pragma once

#include "estimators/smc/draws.hpp"
#include "relent/sample.hpp"

namespace relent::detail::inline smc {

/// `n` different draws of a target in random order, with weights that are nearly equal. A target
/// that has not learnt yet does so with `budget`. Otherwise it evaluates as many points as the
/// draws need, or as the budget allows if that `is_cap`.
Sample resample(const UnnormalizedState& target, Index n, Index budget, bool is_cap,
                std::uint64_t seed, TargetRun& run, std::vector<Warning>& warnings);

}  // namespace relent::detail::inline smc
