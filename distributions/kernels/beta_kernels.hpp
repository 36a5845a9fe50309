#pragma once

#include "distributions/model/loc_scale.hpp"
#include "relent/random.hpp"

// Batch kernels of the beta distribution. `lower` and `upper` standardise a point from the two ends
// of the support, giving x and y = 1 - x.
namespace relent::detail::inline kernels {

/// Writes n draws of Beta(a, b), on the interval from the origin of `lower` to that of `upper`.
void draw_beta(double a, double b, const LocScale& lower, const LocScale& upper,
               RandomStream& stream, Index n, Column& out);

/// Writes (a - 1) log x + (b - 1) log(1 - x) + `log_constant`, or -inf outside the support.
void beta_log_density(double a, double b, double log_constant, const LocScale& lower,
                      const LocScale& upper, const Column& points, Index n, double* out);

/// Writes the log density's derivative (a - 1) / x - (b - 1) / y, where y = 1 - x. `deviation` is x
/// / mean - 1, and is null unless both shapes are at least `concentrated_shape`.
void beta_log_density_slope(double a, double b, Index n, const double* x, const double* y,
                            const double* deviation, double* out);

}  // namespace relent::detail::inline kernels
