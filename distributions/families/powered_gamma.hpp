#pragma once

#include <cmath>
#include <optional>

#include "distributions/fit/fit_rules.hpp"
#include "distributions/model/univariate.hpp"

namespace relent::detail::inline families {

/// A family in which z^2 / 2, or 1 / (2 z), has a gamma distribution of a fixed, small shape.
class PoweredGammaFamily : public ContinuousFamily {
 public:
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override;
  [[nodiscard]] std::optional<double> kl_to(const Model& q) const final;
  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const final;

 protected:
  enum class Power { square, reciprocal };

  PoweredGammaFamily(const Family& family, double loc, double scale, double shape, Power power);

  /// The fit of a family of squares with this many degrees of freedom, which is twice the shape.
  template <int freedom>
  static FitRules::Found estimate_from_squares(const FitSample& data, FitValues& values) {
    if (!values.loc) {
      return FitRules::Found::start;
    }
    fill(values.scale, data.deviation_about(*values.loc) / std::sqrt(freedom));
    return FitRules::Found::maximum;
  }

 private:
  [[nodiscard]] Interval bounds() const final { return {frame().origin(), infinity}; }
  [[nodiscard]] std::optional<Decay> end_decay(Tail end) const final;
  void log_density_batch(const Column& points, Index n, double* out) const final;
  void standard_slope(const Column& points, Index n, double* out) const final;
  [[nodiscard]] double standard_entropy() const final;

  /// The log of q's gamma variable over this one's, if q differs only in scale.
  [[nodiscard]] std::optional<double> log_rate_of(const Model& q) const;

  double shape_;
  bool squares_;
  double exponent_;
  /// The standard density is e^log_constant_ z^order_ e^(-z^exponent_ / 2).
  double order_;
  double log_constant_;
};

}  // namespace relent::detail::inline families
