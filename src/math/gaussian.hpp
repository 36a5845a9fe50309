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

double gaussian_kl(const GaussianPair<double>& pair);

/// The log of the integral of p^alpha q^(1 - alpha).
double gaussian_log_affinity(const GaussianPair<double>& pair, double alpha);

}  // namespace relent::detail::inline math
