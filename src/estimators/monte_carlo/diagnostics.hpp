#pragma once

#include <functional>
#include <span>
#include <string>

#include "divergence/integrand_batch.hpp"
#include "engine/task.hpp"

// Checks for the ways in which a Monte Carlo standard error can be too small.
namespace relent::detail::inline monte_carlo {

/// Fills `points` with draws for one side's part of the integrands, and gives the values there.
using DrawColumns =
    std::function<std::span<ScaledValues>(Source, RandomStream&, Points&, IntegrandBatch&)>;

/// The warning `heavy_tail`. `cause` is a clause: "the integrand's variance is infinite".
Warning heavy_tail(const std::string& cause);

/// Adds the warning `heavy_tail` if the variance is infinite. Where that is unknown it is judged
/// from the largest values of a pilot run.
void warn_of_heavy_tail(const Task& task, Finiteness variance, const DrawColumns& draw,
                        PairEstimate& result);
/// Adds the warning `heavy_tail` if plain Monte Carlo draws from each side have infinite variance.
void warn_of_heavy_tail(const Task& task, PairEstimate& result);

/// Widens the error by the rounding of the log densities where that rivals it, as at a gamma shape
/// of 1e-20. Such rounding need not average out. It costs 8 draws from each side.
void inflate_error_for_rounding(const Task& task, PairEstimate& result);

/// When every draw gave one value, a part with a mass of about 2/n may have been missed. Unless the
/// integrand is known to be constant, the error becomes that of a unit jump on such a part.
void inflate_error_if_constant(const Task& task, PairEstimate& result);

}  // namespace relent::detail::inline monte_carlo
