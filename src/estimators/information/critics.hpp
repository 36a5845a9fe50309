#pragma once

#include "estimators/log_ratio/estimators.hpp"

// Estimators of log p(x, y) / (p(x) p(y)), which the literature calls critics. A row is `x_width`
// features of x and then those of y. The sample p has the true pairs, and q has shuffled ones.
namespace relent::detail::inline information {

/// The ratio under a normal distribution, from the canonical correlations.
SharedEstimator normal_critic(Index x_width);

/// The inner product of two small networks, one of x and one of y. It pairs each x of a batch with
/// every y, and so has no use for q.
SharedEstimator network_critic(Index x_width);

/// Runs `make(width of x)` on a few features of each side: the columns and the directions that
/// depend most on the other side, and the distance from the centre.
SharedEstimator on_few_features(Index x_width, std::function<SharedEstimator(Index)> make);

}  // namespace relent::detail::inline information
