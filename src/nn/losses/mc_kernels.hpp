#pragma once

#include "relent/types.hpp"

// The Monte Carlo losses' SIMD kernels, on `n` doubles. mc_estimator.cpp has the mathematics.
namespace relent::detail::inline losses {

/// Writes log(softplus(rho)) and its derivative in rho, accurate even where softplus underflows.
void log_sigma_each(Index n, const double* rho, double* log_sigma, double* derivative);

/// Writes out = to + (x - from) * scale, elementwise.
void affine_each(Index n, const double* x, const double* from, const double* scale,
                 const double* to, double* out);

/// Standardised log densities at a batch of draws. The log ratio is own - other - log_scale.
struct LogDensities {
  const double* own = nullptr;        ///< Of the distribution that was drawn from.
  const double* other = nullptr;      ///< Of the distribution that was not drawn from.
  const double* log_scale = nullptr;  ///< log(own sigma / other sigma).
};

/// Adds `share` times each draw's log ratio to `value`.
void add_kl_terms(Index n, const LogDensities& logs, double share, double* value);

/// The Jensen-Shannon mixture of two densities, of which only x is differentiated.
struct JsMixture {
  double weight_of_x = 0.5;   ///< The mixture weight of x, the density that is differentiated.
  double weight_of_y = 0.5;   ///< The mixture weight of y, the density that is held constant.
  bool drawn_from_x = false;  ///< Whether the draws come from the differentiated density.
};

/// Adds each draw's JS term to `value`, and writes the `weight` of its score, both times `share`.
void add_js_terms(Index n, const LogDensities& logs, JsMixture sides, double share, double* value,
                  double* weight);

/// Writes the Jensen-Shannon integrand F(x, y) for one differentiated density x and `n` others y.
void js_integrand_each(Index n, double log_x, const double* log_ys, JsMixture sides, double* out);

/// Accumulates score-function gradients: adds weight * slope to `location`, and weight * (1 + slope
/// * (x - pivot)) to `scale`. A weight of 0 adds nothing, whatever the slope.
void add_scores(Index n, const double* weight, const double* slope, const double* x,
                const double* pivot, double* location, double* scale);

}  // namespace relent::detail::inline losses
