#pragma once

#include "distributions/model/model.hpp"
#include "math/special/convex_gaps.hpp"

// What other families and the closed forms need of the gamma distribution.
namespace relent::detail::inline families {

struct GammaParameters {
  double shape = 0;
  double scale = 0;
};

/// The shape and the scale of a gamma, chi-square or exponential model as a gamma distribution.
GammaParameters gamma_parameters(const Model& model);

/// The asymptotic expansion of a gamma's log density towards one end of its support.
TailExpansion gamma_expansion(GammaParameters gamma, Tail end);

/// The asymptotic expansion of a log density at an edge where the density goes as distance^(a - 1).
TailExpansion edge_expansion(Wide a);

/// The entropy of a gamma distribution of shape a and scale 1.
double standard_gamma_entropy(double a);

}  // namespace relent::detail::inline families
