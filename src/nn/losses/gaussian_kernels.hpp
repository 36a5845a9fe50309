#pragma once

#include "math/gaussian.hpp"

// Sums and gradients of the divergences in math/gaussian.hpp, for floats and doubles.
namespace relent::detail::inline losses {

/// Writes at most `batch_size` divergences, and returns the sum of `weight` times each, taken in
/// doubles. Floats are computed as floats, unless the batch has magnitudes that need doubles.
double gaussian_geometric_js_sum(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                 double weight, double* out);
double gaussian_geometric_js_sum(Index n, const GaussianPair<const float*>& pairs, double alpha,
                                 double weight, float* out);

/// Writes `upstream` times each parameter's partial derivative, for at most `batch_size` pairs.
void gaussian_geometric_js_partials(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                    const double* upstream, const GaussianPair<double*>& out);
void gaussian_geometric_js_partials(Index n, const GaussianPair<const float*>& pairs, double alpha,
                                    const float* upstream, const GaussianPair<float*>& out);

/// Returns the weighted sum of the divergences, faster for not writing each, and fills `partials`
/// unless null. If the batch needs a wider type, the sum is NaN and the partials are invalid.
double gaussian_geometric_js_fast_sum(Index n, const GaussianPair<const double*>& pairs,
                                      double alpha, double weight,
                                      const GaussianPair<double*>* partials);
double gaussian_geometric_js_fast_sum(Index n, const GaussianPair<const float*>& pairs,
                                      double alpha, double weight,
                                      const GaussianPair<float*>* partials);

}  // namespace relent::detail::inline losses
