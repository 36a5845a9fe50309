#pragma once

#include <span>

#include "distributions/model/univariate.hpp"

namespace relent::detail::inline model {

/// A family on the whole line whose density is symmetric about `loc`. Both tails, for one point or
/// a batch, come from the cdf and the quantile of its standard form.
class SymmetricFamily : public ContinuousFamily {
 public:
  bool cumulative(const Points& points, std::span<double> out) const override;
  bool quantile(std::span<const double> probabilities, Points& out) const override;
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override;

 protected:
  using ContinuousFamily::ContinuousFamily;

  /// Fills `z` with random draws of the standard form (loc 0, scale 1).
  virtual void standard_draws(RandomStream& stream, std::span<double> z) const = 0;
  /// Writes P(Z <= z) at loc 0 and scale 1, to relative accuracy in the lower tail. `out` may be z.
  virtual void standard_cdf(Index n, const double* z, double* out) const = 0;
  /// Inverts `standard_cdf`, to relative accuracy in the lower tail. It must work in place.
  virtual void standard_quantile(Index n, const double* probabilities, double* z) const = 0;

 private:
  [[nodiscard]] Interval bounds() const final { return {-infinity, infinity}; }
  void draw_batch(RandomStream& stream, Index n, Column& out) const final;
};

}  // namespace relent::detail::inline model
