#pragma once

#include <optional>
#include <span>

#include "distributions/model/loc_scale.hpp"
#include "distributions/model/model.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline model {

/// A built-in univariate family. It supplies the public cdf and quantile hooks from the two tails.
class UnivariateFamily : public Model {
 public:
  [[nodiscard]] Index dimension() const final { return 1; }

  void draw(RandomStream& stream, Points& out) const final;
  void log_density(const Points& points, std::span<double> out) const final;
  bool cumulative(const Points& points, std::span<double> out) const override;
  bool quantile(std::span<const double> probabilities, Points& out) const override;
  [[nodiscard]] std::optional<Interval> support_of(Index /*coordinate*/) const final {
    return bounds();
  }

  [[nodiscard]] bool has_tail_probability() const final { return true; }
  [[nodiscard]] bool has_tail_quantile() const final { return true; }
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override = 0;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override = 0;
  [[nodiscard]] std::optional<TailExpansion> tail_expansion(double at,
                                                            Tail direction) const override;

 protected:
  using Model::Model;

  /// The asymptotic form of the log density towards one end of `bounds()`.
  [[nodiscard]] virtual std::optional<TailExpansion> expansion_at_end(Tail end) const;

  /// The default `quantile`: calls `tail_quantile` on the nearer tail of each point. Returns true.
  bool quantile_by_tails(std::span<const double> probabilities, Points& out) const;

  /// The smallest interval that holds all the mass.
  [[nodiscard]] virtual Interval bounds() const = 0;
  virtual void draw_batch(RandomStream& stream, Index n, Column& out) const = 0;
  virtual void log_density_batch(const Column& points, Index n, double* out) const = 0;
};

/// A family with `loc` and `scale` as its last two parameters, which is described in its standard
/// form: loc 0 and scale 1.
class ContinuousFamily : public UnivariateFamily {
 public:
  [[nodiscard]] Space space_of(Index /*coordinate*/) const final { return Space::continuous; }
  bool log_density_slope(const Points& points, std::span<double> out) const override;
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override;
  [[nodiscard]] std::optional<double> known_entropy() const final;

 protected:
  ContinuousFamily(const Family& family, const Arguments& arguments);

  /// The change of variable z = (x - loc) / scale.
  [[nodiscard]] const LocScale& loc_scale() const { return loc_scale_; }
  [[nodiscard]] double loc() const { return loc_scale_.origin(); }
  [[nodiscard]] double scale() const { return loc_scale_.scale(); }
  [[nodiscard]] double log_scale() const { return loc_scale_.log_scale(); }
  /// Returns the map from x to (edge - x) / scale, where edge = loc + scale * z is the support's
  /// upper end. Throws if the edge overflows or rounds to loc.
  [[nodiscard]] LocScale upper_edge(double z) const;

  /// The support, which is [loc, inf) unless this is overridden.
  [[nodiscard]] Interval bounds() const override { return {loc(), infinity}; }
  /// Writes d(log density)/dz at each point, for z = (x - loc) / scale, or 0 outside the support.
  virtual void standard_slope(const Column& points, Index n, double* out) const = 0;
  [[nodiscard]] virtual Moments standard_moments() const = 0;  ///< At loc 0 and scale 1.
  [[nodiscard]] virtual double standard_entropy() const = 0;   ///< In nats, at loc 0 and scale 1.

 private:
  LocScale loc_scale_;
};

/// A family whose tails are costly special functions, so that a batch of quantiles comes from a
/// table. It gives the tails as logarithms.
class TabulatedFamily : public ContinuousFamily {
 public:
  [[nodiscard]] SharedMap cube_map() const final { return spline_quantile_map(*this); }
  bool quantile(std::span<const double> probabilities, Points& out) const final;
  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const final;
  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override = 0;

 protected:
  using ContinuousFamily::ContinuousFamily;
};

/// A family whose draws and quantiles all come from one vector function of the two tails.
class InvertedFamily : public ContinuousFamily {
 public:
  bool quantile(std::span<const double> probabilities, Points& out) const final;
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override;

 protected:
  using ContinuousFamily::ContinuousFamily;

  /// Writes the points with these lower and upper tails, of which the lesser is the accurate one.
  virtual void place_quantiles(Index n, const double* lowers, const double* uppers,
                               Column& out) const = 0;

 private:
  void draw_batch(RandomStream& stream, Index n, Column& out) const final;
};

}  // namespace relent::detail::inline model
