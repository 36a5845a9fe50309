#pragma once

#include <optional>
#include <vector>

#include "distributions/model/model.hpp"

// Integrals and sums of a univariate density, for what a model has no formula for.
namespace relent::detail::inline model {

/// The mass within e^log_length of `anchor` on the side 1 or -1, in units of e^log_unit. The
/// integral is split at `cuts`, and if the length is infinite it ends at the last of those.
double mass_near(const Model& model, double anchor, double side, double log_length,
                 const std::vector<Point>& cuts = {}, double log_unit = 0);

/// Nothing if a component has no quantile, or if a sum has more than 10^8 terms.
std::optional<double> integrated_entropy(const Model& model);

/// Nothing, too, if a tail is not known, unless the caller knows that it has four moments.
std::optional<Moments> moments_by_integration(const Model& model, bool has_light_tails);

}  // namespace relent::detail::inline model
