#pragma once

#include "estimators/smc/draws.hpp"

// Whether importance weights can be trusted.
namespace relent::detail::inline smc {

/// Pareto k (Vehtari et al. 2024) of the terms of a sum, if it says that their variance cannot be
/// estimated. A steep tail that carries next to nothing of the sum of squares is no such case.
std::optional<double> heavy_tail_index(Vector sizes);

/// Sets the warnings and the extreme share of a target's draws. Throws if none has weight.
void check_weights(const TargetDensity& density, const TargetRun& run, Learnt& learnt);

/// The warning `nan_density`, if the run has met a NaN.
std::optional<Warning> nan_warning(const TargetRun& run);

}  // namespace relent::detail::inline smc
