#pragma once

#include <span>
#include <vector>

#include "relent/types.hpp"

namespace relent::detail::inline plot {

/// Evenly spaced quantiles of values in increasing order, from the least to the greatest.
std::vector<double> plot_quantiles(std::span<const double> sorted);

/// Where the density that the quantiles imply is high enough to see, with any short tail beyond.
/// This keeps a distant mode and drops a heavy tail.
Interval visible_range(std::span<const double> quantiles);

/// Whether a linear axis would crowd half of the mass against its left end, and a logarithmic one
/// would not.
bool wants_logarithm(std::span<const double> quantiles);

}  // namespace relent::detail::inline plot
