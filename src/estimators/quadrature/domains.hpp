#pragma once

#include "engine/task.hpp"

// Quadrature on each kind of domain.
namespace relent::detail::inline quadrature {

/// Quadrature for a continuous univariate pair.
PairEstimate integrate_over_line(const Task& task);
PairEstimate sum_over_integers(const Task& task);  ///< Summation for a discrete univariate pair.

/// Whether the pair is discrete in every coordinate, and both supports fit in a small box.
bool fits_in_small_box(const Pair& pair);
/// Sums over every integer point of the supports' box.
PairEstimate sum_over_box(const Task& task);

}  // namespace relent::detail::inline quadrature
