#pragma once

#include <span>
#include <vector>

#include "relent/types.hpp"

namespace relent::detail::inline plot {

/// Evenly spaced quantiles of values in increasing order, from the least to the greatest.
std::vector<double> plot_quantiles(std::span<const double> sorted);

/// The range of x worth plotting. It drops a long tail where the gaps between evenly spaced
/// quantiles exceed 50 times their median, so a distant mode stays and a heavy tail does not.
Interval visible_range(std::span<const double> quantiles);

/// Whether a linear axis would crowd half of the mass against its left end, and a logarithmic one
/// would not.
bool wants_logarithm(std::span<const double> quantiles);

}  // namespace relent::detail::inline plot
