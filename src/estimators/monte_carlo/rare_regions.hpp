#pragma once

#include <string>

#include "engine/task.hpp"

// Regions that the draws of `mc` and `cv` are unlikely to meet, and that yet decide the value.
namespace relent::detail::inline monte_carlo {

/// The warning `rare_region`. `evidence` is a clause: "quadrature gives 0.25".
Warning rare_region(const std::string& evidence);

/// False if no such region can move `result` by more than a few standard errors, as far as a few
/// dozen densities show. It errs towards true, which calls for a closer look and not for a warning.
bool may_have_rare_region(const Task& task, const PairEstimate& result);

/// Adds a warning if the draws themselves are suspect: p and q are too far apart for them, or few
/// of them count. It is for a pair that no other method can take.
void warn_from_draws(const Task& task, PairEstimate& result);

}  // namespace relent::detail::inline monte_carlo
