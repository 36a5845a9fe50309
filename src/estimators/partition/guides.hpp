#pragma once

#include <vector>

#include "distributions/model/model.hpp"

namespace relent::detail::inline partition {

/// The models that a univariate one is mixed from, or itself alone.
std::vector<const Model*> leaves_of(const Model& model);

/// Quantiles of a leaf from far in one tail to far in the other, in order and with the median in
/// the middle. A model without a quantile gets those of some draws with a fixed seed.
std::vector<Point> guides_of(const Model& leaf);

/// The finite edges and kinks of a univariate model, in any order.
std::vector<double> edges_and_kinks(const Model& model);

/// Whether an open interval may hold some of a univariate model's mass.
bool may_have_mass(const std::optional<SupportSet>& support, Interval interval);

}  // namespace relent::detail::inline partition
