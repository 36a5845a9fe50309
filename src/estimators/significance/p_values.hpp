#pragma once

#include <vector>

#include "estimators/samples/task.hpp"

// P-values for samples of any kind. Chains and weighted samples are first thinned to rows that are
// independent and of equal weight. Weights must have a mean of 1.
namespace relent::detail::inline significance {

/// Against the hypothesis that two samples of one column have one distribution.
double p_value_of_equal_columns(const BySource<Sample>& samples);

/// Against the hypothesis that each pair of columns has the same correlation in two samples.
double p_value_of_equal_correlations(const BySource<Sample>& samples, Index threads);

/// Against the hypothesis that the first `x_columns` are independent of the others.
double p_value_of_independence(const Sample& joint, Index x_columns, Index threads);

/// Against the hypothesis that a divergence is 0, from its estimate and interval.
double p_value_of_zero(const Estimate& estimate);

/// Holm's (1979) adjustment, which bounds the chance of any false rejection among them.
std::vector<double> holm_adjusted(const std::vector<double>& p_values);

}  // namespace relent::detail::inline significance
