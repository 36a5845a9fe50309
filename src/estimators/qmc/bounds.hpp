#pragma once

#include "engine/task.hpp"

// Bounds by quadrature on a multivariate divergence. They show when points have missed a peak.
namespace relent::detail::inline qmc {

/// The greatest divergence between the marginals of a multivariate pair, by quadrature. By the data
/// processing inequality, the pair's own divergence is at least this.
PairEstimate marginal_bound(const Task& task);

/// An upper bound on a `renyi` of order below 1, and otherwise inf. A mixture is at least each of
/// its weighted components, so the affinity is at least that of any two which quadrature can take.
double component_bound(const Task& task);

}  // namespace relent::detail::inline qmc
