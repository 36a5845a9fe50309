#pragma once

#include <optional>

#include "distributions/baseclass/model.hpp"
#include "distributions/collection/centre.hpp"

namespace relent::detail {

/// The gamma distribution of the z that a frame measures, for the families that are built on it.
class StandardGamma {
 public:
  StandardGamma(double a, const Frame& frame);

  void draw(RandomStream& stream, Index n, Column& out) const;
  /// Of x, so with the frame's scale.
  void log_density(const Column& points, Index n, double* out) const;
  /// In z.
  void slope(const Column& points, Index n, double* out) const;
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const;

 private:
  double a_;
  Frame frame_;
  /// The mean, for a concentrated shape.
  std::optional<Centre> centre_;
  double log_constant_;
};

/// For a scale of 1.
Moments standard_gamma_moments(double a);
double standard_gamma_entropy(double a);

}  // namespace relent::detail
