#pragma once

#include "engine/task.hpp"

// Quadrature on each kind of domain.
namespace relent::detail::inline quadrature {

PairEstimate integrate_over_line(const Task& task);
PairEstimate sum_over_integers(const Task& task);

/// Whether the pair is discrete in every coordinate, and both supports fit in a small box.
bool fits_in_small_box(const Pair& pair);
PairEstimate sum_over_box(const Task& task);

}  // namespace relent::detail::inline quadrature
