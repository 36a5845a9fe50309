#pragma once

#include <span>

#include "math/special/convex_gaps.hpp"

// KL, and the log of the integral of p^alpha q^(1 - alpha), between two gammas and between two
// Dirichlets. Each parameter is given as its change from p to q.
namespace relent::detail::inline special {

/// Returns KL(p || q) for gammas or, as KL is invariant under bijections, for a power of them: for
/// two Rayleighs the shape is {1, 1} and the scale is Change{p_scale, q_scale}.raised_to(2).
double gamma_kl(const Change& shape, const Change& scale);
/// log ∫ p^alpha q^(1 - alpha) for two gammas.
double gamma_log_affinity(const Change& shape, const Change& scale, double alpha);

/// Returns KL(p || q) for Dirichlets with two or more shapes. A beta is a Dirichlet with two.
double dirichlet_kl(std::span<const Change> shapes);
/// log ∫ p^alpha q^(1 - alpha) for two Dirichlets.
double dirichlet_log_affinity(std::span<const Change> shapes, double alpha);

}  // namespace relent::detail::inline special
