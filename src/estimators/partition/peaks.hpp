#pragma once

#include <vector>

#include "engine/task.hpp"
#include "estimators/partition/log_axes.hpp"

// An integrand that is not bounded by p + q, or that is needed to a relative accuracy, can have its
// peak far from the quantiles of both sides. These functions scan its logarithm to find it.
namespace relent::detail::inline partition {

/// The axes of a continuous univariate pair, with graded breakpoints around the integrands' peaks.
std::vector<LogAxis> axes_with_peaks(const Task& task);

/// Sorts the whole numbers that divide the supports of a discrete univariate pair, removes repeats,
/// and adds graded ones around the integrands' peaks. There must be at least one.
void add_integer_peaks(const Task& task, std::vector<double>& breakpoints);

}  // namespace relent::detail::inline partition
