#pragma once

#include <vector>

#include "distributions/model/model.hpp"

namespace relent::detail::inline partition {

/// Increasing quantiles of a model that is not a mixture, from 1e-9 to 1 - 1e-9, with the median in
/// the middle. A user's class gets the empirical quantiles of draws with a fixed seed.
std::vector<Point> quantile_grid(const Model& leaf);

/// The finite edges and kinks of a univariate model, in any order.
std::vector<double> edges_and_kinks(const Model& model);

/// Whether an open interval may hold some of a univariate model's mass.
bool may_have_mass(const std::optional<SupportSet>& support, Interval interval);

}  // namespace relent::detail::inline partition
