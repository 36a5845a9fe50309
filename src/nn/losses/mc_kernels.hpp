#pragma once

#include "relent/types.hpp"

// The Monte Carlo losses' SIMD kernels, on `n` doubles. mc_estimator.cpp has the mathematics.
namespace relent::detail::inline losses {

/// log(sigma) and its derivative in rho, which are right where sigma itself underflows.
void log_sigma_each(Index n, const double* rho, double* log_sigma, double* derivative);

/// to + (x - from) * scale
void affine_each(Index n, const double* x, const double* from, const double* scale,
                 const double* to, double* out);

/// Both standardised log densities at one side's draws. The log ratio is own - other - log_scale.
struct LogDensities {
  const double* own = nullptr;
  const double* other = nullptr;
  const double* log_scale = nullptr;
};

/// Adds `share` times each draw's log ratio to `value`.
void add_kl_terms(Index n, const LogDensities& logs, double share, double* value);

struct JsMixture {
  /// The mixture weights of the side that is differentiated and of the other.
  double moving = 0.5;
  double fixed = 0.5;
  bool drawn_from_moving = false;
};

/// Adds each draw's JS term to `value`, and writes the `weight` of its score, both times `share`.
void add_js_terms(Index n, const LogDensities& logs, JsMixture sides, double share, double* value,
                  double* weight);

/// The JS's integrand F, for one log density of the moving side and each of the fixed side's.
void js_integrand_each(Index n, double log_moving, const double* log_fixed, JsMixture sides,
                       double* out);

/// Adds weight * slope to `location`, and weight * (1 + slope * (x - pivot)) to `scale`. A weight
/// of 0 adds nothing, whatever the slope.
void add_scores(Index n, const double* weight, const double* slope, const double* x,
                const double* pivot, double* location, double* scale);

}  // namespace relent::detail::inline losses
