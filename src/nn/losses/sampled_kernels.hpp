#pragma once

#include "relent/types.hpp"

// The vector arithmetic of the Monte Carlo losses, on arrays of `n` doubles. estimator.cpp has the
// mathematics.
namespace relent::detail::inline losses {

/// log(sigma) and its derivative in rho, which are right where sigma itself underflows.
void log_sigma_each(Index n, const double* rho, double* log_sigma, double* derivative);

/// to + (x - from) * stretch
void affine_each(Index n, const double* x, const double* from, const double* stretch,
                 const double* to, double* out);

/// The two standard log densities at one side's draws. The log ratio is own - other - log_stretch.
struct LogDensities {
  const double* own = nullptr;
  const double* other = nullptr;
  const double* log_stretch = nullptr;
};

/// Each adds `share` of a draw's term of the divergence to `value`.
void add_kl_terms(Index n, const LogDensities& logs, double share, double* value);

struct JsRoles {
  /// The parts of the mixture that belong to the side that moves and to the other.
  double mover = 0.5;
  double fixed = 0.5;
  bool mover_drew = false;
};

/// It also writes the weight of each draw's score, times `share`.
void add_js_terms(Index n, const LogDensities& logs, JsRoles roles, double share, double* value,
                  double* weight);

/// The JS's integrand F where the mover has one log density, and the other side has each of these.
void js_integrand_each(Index n, double log_mover, const double* log_fixed, JsRoles roles,
                       double* out);

/// Adds weight * slope to `location`, and weight * (1 + slope * (x - pivot)) to `scale`. A weight
/// of 0 adds nothing, whatever the slope.
void add_scores(Index n, const double* weight, const double* slope, const double* x,
                const double* pivot, double* location, double* scale);

}  // namespace relent::detail::inline losses
