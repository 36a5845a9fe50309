#pragma once

#include <optional>

#include "distributions/kernels/centre.hpp"
#include "distributions/model/univariate.hpp"
#include "math/convex_gaps.hpp"

namespace relent::detail::inline families {

/// The gamma distribution of the z that a LocScale measures, for the families that are built on it.
class StandardGamma {
 public:
  StandardGamma(double a, const LocScale& loc_scale);

  void draw(RandomStream& stream, Index n, Column& out) const;
  /// The log density of x, which includes -log(scale).
  void log_density(const Column& points, Index n, double* out) const;
  /// The derivative of the log density in z.
  void slope(const Column& points, Index n, double* out) const;
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const;

 private:
  double a_;
  LocScale loc_scale_;
  /// Measures from the mean, for a shape so large that z would lose digits.
  std::optional<Centre> centre_;
  double log_constant_;
};

struct GammaParameters {
  double shape = 0;
  double scale = 0;
};

/// The shape and the scale of a gamma, chi-square or exponential model as a gamma distribution.
GammaParameters gamma_parameters(const Model& model);

/// The log density of a gamma distribution towards one end of its support.
Decay gamma_expansion(GammaParameters gamma, Tail end);

/// The log density towards an edge where the density goes as the distance to the power a - 1.
Decay edge_expansion(Wide a);

/// The moments and the entropy of a gamma distribution of shape a and scale 1.
Moments standard_gamma_moments(double a);
double standard_gamma_entropy(double a);

}  // namespace relent::detail::inline families
