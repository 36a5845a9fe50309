#pragma once

#include "relent/types.hpp"

// Divergences between two normals, written as sums of terms that are never negative, so that nearly
// equal inputs keep their digits.
namespace relent::detail::inline math {

/// The means and standard deviations of two normals p and q, as numbers or as arrays.
template <class T>
struct GaussianPair {
  T p_mu;
  T p_sigma;
  T q_mu;
  T q_sigma;
};

/// Writes the geometric Jensen-Shannon divergence of `n` pairs, which at alpha 0 is KL. A pair with
/// a mu that is not finite, or a sigma that is not positive and finite, gives NaN. `out` is none of
/// the inputs.
void gaussian_geometric_js_each(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                double* out);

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

double gaussian_kl(const GaussianPair<double>& pair);

/// The log of the integral of p^alpha q^(1 - alpha).
double gaussian_log_affinity(const GaussianPair<double>& pair, double alpha);

}  // namespace relent::detail::inline math
