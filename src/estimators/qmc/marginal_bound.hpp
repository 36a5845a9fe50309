#pragma once

#include "engine/task.hpp"

namespace relent::detail::inline qmc {

/// The greatest divergence between the marginals of a multivariate pair, by quadrature. By the data
/// processing inequality, the pair's own divergence is at least this.
PairEstimate marginal_bound(const Task& task);

}  // namespace relent::detail::inline qmc
