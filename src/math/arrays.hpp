#pragma once

#include "relent/types.hpp"

// Vector kernels over arrays of `n` doubles, for code that is not itself compiled for each
// instruction set. `out` may be the input.
namespace relent::detail::inline math {

void exp_each(Index n, const double* x, double* out);      ///< out[i] = e^x[i]
void log_abs_each(Index n, const double* x, double* out);  ///< out[i] = log|x[i]|
void normal_cdf_each(Index n, const double* z, double* out);
void normal_quantile_each(Index n, const double* p, double* out);

/// The sum of weight * x[i].
double weighted_sum(Index n, const double* x, double weight);

double normal_cdf(double z);
double normal_quantile(double p);

}  // namespace relent::detail::inline math
