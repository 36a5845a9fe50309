#pragma once

#include <optional>

#include "distributions/kernels/centre.hpp"
#include "distributions/model/univariate.hpp"
#include "math/gamma_divergences.hpp"

namespace relent::detail::inline families {

/// The gamma distribution of the z that a frame measures, for the families that are built on it.
class StandardGamma {
 public:
  StandardGamma(double a, const LocScale& frame);

  void draw(RandomStream& stream, Index n, Column& out) const;
  /// Of x, so with the frame's scale.
  void log_density(const Column& points, Index n, double* out) const;
  /// In z.
  void slope(const Column& points, Index n, double* out) const;
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const;

 private:
  double a_;
  LocScale frame_;
  /// The mean, for a concentrated shape.
  std::optional<Centre> centre_;
  double log_constant_;
};

/// A family whose members are gamma distributions that start at `loc`. It supplies their decay, and
/// closed forms against the members of every such family.
class GammaShapedFamily : public ContinuousFamily {
 public:
  [[nodiscard]] std::optional<double> kl_to(const Model& q) const final;
  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const final;

 protected:
  using ContinuousFamily::ContinuousFamily;

  struct ShapeAndScale {
    Wide shape = 0;
    Wide scale = 0;
  };
  [[nodiscard]] virtual ShapeAndScale as_gamma() const = 0;

 private:
  struct Comparison {
    Change shape;
    Change scale;
    /// How far p starts above q.
    Wide delay = 0;
  };
  [[nodiscard]] std::optional<Comparison> against(const Model& q) const;
  [[nodiscard]] std::optional<Decay> end_decay(Tail end) const final;
};

/// Towards an edge where the density goes as the distance to the power a - 1.
Decay edge_decay(Wide a);

/// For a scale of 1.
Moments standard_gamma_moments(double a);
double standard_gamma_entropy(double a);

}  // namespace relent::detail::inline families
