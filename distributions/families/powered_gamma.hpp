#pragma once

#include <optional>

#include "distributions/model/univariate.hpp"

namespace relent::detail::inline families {

/// A family in which z^2 / 2, or 1 / (2 z), has a gamma distribution of a fixed, small shape.
class PoweredGammaFamily : public ContinuousFamily {
 public:
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override;
  /// The shape of the gamma distribution of z^exponent / 2.
  [[nodiscard]] double shape() const { return shape_; }
  [[nodiscard]] double exponent() const { return exponent_; }  ///< 2 or -1, the power of z.

 protected:
  enum class Power { square, reciprocal };  ///< Whether z^2 / 2 or 1 / (2 z) is gamma.

  PoweredGammaFamily(const Family& family, double loc, double scale, double shape, Power power);

 private:
  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const final;
  void log_density_batch(const Column& points, Index n, double* out) const final;
  void standard_slope(const Column& points, Index n, double* out) const final;
  [[nodiscard]] double standard_entropy() const final;

  double shape_;         ///< The shape of the gamma distribution of z^exponent_ / 2.
  bool squares_;         ///< Whether `exponent_` is 2.
  double exponent_;      ///< 2 or -1: z^exponent_ / 2 has a gamma distribution.
  double order_;         ///< The standard density is e^log_constant_ z^order_ e^(-z^exponent_ / 2).
  double log_constant_;  ///< The log of the standard density's normalising factor.
};

}  // namespace relent::detail::inline families
