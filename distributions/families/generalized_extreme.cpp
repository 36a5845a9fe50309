// The generalized extreme value distribution:
//   f(z) = y^(1 / c - 1) exp(-y^(1 / c)) for y = 1 - c z > 0.
// The level log(y) / c is the log of a standard exponential variable, and tends to -z as c tends to
// 0. The support ends where y is 0, and near there y is measured from that edge.
#include <numbers>

#include "distributions/families/prelude.hpp"
#include "distributions/kernels/integrated_moments.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"
#include "math/special/log_gamma_series.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {
namespace {

/// Whether y has lost digits or overflowed, given y - 1.
HWY_INLINE Mask needs_edge(V step) { return hn::Or(step < -0.5, equal(step, infinity)); }

HWY_INLINE V random_level(V uniform) { return log_of_normal(-log_of_normal(uniform)); }

}  // namespace

/// Returns whether some point should be measured from the edge.
bool extreme_levels(Index n, double c, const double* standard, double* levels) {
  bool rough = false;
  const auto kernel = [=, &rough](V z, Out level) HWY_ATTR {
    if (c == 0) {
      level = -z;
      return;
    }
    const V step = -c * z;
    rough = rough || any(needs_edge(step));
    level = select(hn::Abs(step) < 0x1p-54, -z, log1p(step) / c);
  };
  transform(n, kernel, standard, into(levels));
  return rough;
}

void extreme_edge_levels(Index n, double c, const double* standard, const double* distances,
                         const double* log_distances, double* levels) {
  const auto kernel = [=, log_c = std::log(std::abs(c))](V z, V distance, V log_distance, V rough,
                                                         Out level) HWY_ATTR {
    const V refined = select(has_sign_bit(distance), not_a_number, (log_distance + log_c) / c);
    level = select(needs_edge(-c * z), refined, rough);
  };
  transform(n, kernel, standard, distances, log_distances, levels, into(levels));
}

void extreme_log_density(Index n, double c, double log_scale, const double* levels, double* out) {
  const auto kernel = [=](V level, Out result) HWY_ATTR {
    const V value = (log_power(1 - c, level) - exp(level)) - log_scale;
    result = select(hn::IsNaN(value), -infinity, value);
  };
  transform(n, kernel, levels, into(out));
}

// (e^level - (1 - c)) / y, with the larger of the two terms taken out.
void extreme_slope(Index n, double c, const double* levels, double* out) {
  const auto kernel = [=](V level, Out result) HWY_ATTR {
    const Mask high = c == 1 ? level >= -infinity : level > 0;
    const V size = exp(select(high, log_power(1 - c, level), log_power(-c, level)));
    const V small = exp(-hn::Abs(level));
    const V slope = size * select(high, mul_add(small, c - 1, 1), small + (c - 1));
    result = select(hn::IsNaN(slope), 0, slope);
  };
  transform(n, kernel, levels, into(out));
}

void extreme_draws(Index n, double c, const double* uniform, double* z) {
  const auto kernel = [=, factor = -1 / c](V u, Out out) HWY_ATTR {
    const V level = random_level(u);
    out = std::abs(c) < 1e-20 ? -level : expm1(c * level) * factor;
  };
  transform(n, kernel, uniform, into(z));
}

void extreme_edge_draws(Index n, double c, const double* uniform, double* distances,
                        double* log_distances) {
  const auto kernel = [=, log_c = std::log(std::abs(c))](V u, Out distance, Out log_distance)
                          HWY_ATTR {
                            const V logarithm = mul_add(random_level(u), c, -log_c);
                            distance = exp(logarithm);
                            log_distance = logarithm;
                          };
  transform(n, kernel, uniform, into(distances), into(log_distances));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(extreme_levels);
HWY_EXPORT(extreme_edge_levels);
HWY_EXPORT(extreme_log_density);
HWY_EXPORT(extreme_slope);
HWY_EXPORT(extreme_draws);
HWY_EXPORT(extreme_edge_draws);

// Up to this |c|, every draw has a y between 1e-4 and 1e4.
constexpr double mild_extreme_c = 0.25;

double standard_at(double c, double level) {
  return std::abs(c * level) < epsilon / 4 ? -level : -std::expm1(c * level) / c;
}

/// Measures from the edge into the support, unless the edge is beyond the doubles.
std::optional<LocScale> edge_of(const LocScale& loc_scale, double c) {
  const double z = 1 / c;
  if (std::isinf(z)) {
    return std::nullopt;
  }
  const LocScale edge = loc_scale.at(z, c > 0 ? -1 : 1).at(std::fma(c, z, -1) / std::abs(c), 1);
  return std::isfinite(edge.origin()) ? std::optional(edge) : std::nullopt;
}

class GeneralizedExtremeModel final : public ContinuousFamily {
 public:
  GeneralizedExtremeModel(double c, double loc, double scale)
      : ContinuousFamily(generalized_extreme_family(),
                         {require_finite("generalized_extreme", "c", c), loc, scale}),
        c_(c),
        edge_(edge_of(loc_scale(), c)) {
    if (edge_) {
      (c > 0 ? bounds_.upper : bounds_.lower) = edge_->origin();
      // Points could not say which of two equal origins they are measured from.
      if (edge_->origin() == loc) {
        edge_.reset();
      }
    }
  }

 private:
  [[nodiscard]] Interval bounds() const override { return bounds_; }

  [[nodiscard]] const LocScale* rounded_edge(Tail end) const override {
    return edge_ && (edge_->scale() < 0) == (end == Tail::upper) ? &*edge_ : nullptr;
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    levels(points, n, out);
    HWY_DYNAMIC_DISPATCH(extreme_log_density)(n, c_, log_scale(), out, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    levels(points, n, out);
    HWY_DYNAMIC_DISPATCH(extreme_slope)(n, c_, out, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch z;
    stream.uniform(z.first(n));
    if (std::abs(c_) <= mild_extreme_c) {
      HWY_DYNAMIC_DISPATCH(extreme_draws)(n, c_, z, z);
      loc_scale().place(n, z, out);
    } else if (edge_) {
      Batch log_z;
      HWY_DYNAMIC_DISPATCH(extreme_edge_draws)(n, c_, z, z, log_z);
      edge_->place(n, z, log_z, out);
    } else {
      for (Index i = 0; i < n; ++i) {
        set_point(out, i,
                  tail_quantile(std::min(z[i], 1 - z[i]), z[i] < 0.5 ? Tail::lower : Tail::upper));
      }
    }
  }

  [[nodiscard]] SharedMap cube_map() const override { return spline_quantile_map(*this); }

  bool cumulative(const Points& points, std::span<double> out) const override {
    levels(points.detail_columns()[0], points.size(), out.data());
    for (double& value : out) {
      value = probability_at(value, Tail::lower);
    }
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    double level = 0;
    levels(OnePoint(point).column(), 1, &level);
    return probability_at(level, tail);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const double level =
        std::log(tail == Tail::lower ? -std::log(probability) : -std::log1p(-probability));
    const double log_y = c_ * level;
    const double log_distance = log_y - std::log(std::abs(c_));
    if (edge_ && log_y < -2 * log_two) {
      return edge_->place({std::exp(log_distance), log_distance});
    }
    const double z = standard_at(c_, level);
    return std::isinf(z) ? loc_scale().place({z, log_distance}) : loc_scale().place(z);
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    const long double scale = this->scale();
    if (c_ == 0) {
      if (end == Tail::upper) {
        return TailExpansion{{-1 / scale, 1}};
      }
      return TailExpansion{{.coefficient = -1, .rate = 1 / scale, .log_factor = loc() / scale},
                           {1 / scale, 1}};
    }
    const bool at_edge = (end == Tail::upper) == (c_ > 0);
    const double edge = c_ > 0 ? bounds_.upper : bounds_.lower;
    if (std::isinf(edge)) {
      return std::nullopt;
    }
    const long double exponent = 1.0L / c_;
    TailExpansion terms{power_law(at_edge ? 1 : -1), power_law(at_edge ? -exponent : exponent)};
    if (end == Tail::upper) {
      return terms;
    }
    // -y^(1 / c), where y is |c| / scale times 1 / t at the edge, and times t + edge away from it.
    const long double unit = scale / std::abs(c_);
    subtract_shifted_power(terms, at_edge ? 0 : -edge, at_edge ? 1 / unit : unit, 1 / std::abs(c_));
    return terms;
  }

  // The mean of y^k is Γ(1 + k c). Near c = 0 their differences cancel like c^4.
  [[nodiscard]] Moments standard_moments() const override {
    if (std::abs(c_) < 0.1) {
      return integrated_moments([this](double level) { return standard_at(c_, level); },
                                [](double level) { return std::exp(level - std::exp(level)); },
                                {-90, 4.5});
    }
    // Every moment has overflowed long before this.
    const double c = std::min(c_, 1e5);
    const auto log_mean = [c](double k) {
      return k * c > -1 ? log_gamma_one_plus(k * c) : infinity;
    };
    const double first = log_mean(1);
    const double mean = -std::expm1(first) / c;
    if (c <= -0.5) {
      return {mean, infinity, not_a_number, not_a_number};
    }
    const double second = log_mean(2);
    // With y in units of its root mean square.
    const auto raw = [&](double k) { return std::exp(log_mean(k) - k * second / 2); };
    const double m = raw(1);
    const double variance = -std::expm1(2 * first - second);
    const double third = raw(3) - m * (3 - 2 * m * m);
    const double fourth =
        std::isinf(raw(4)) ? infinity : raw(4) - m * (4 * raw(3) - m * (6 - 3 * m * m));
    return {mean, std::exp(second) * variance / (c * c),
            (c > 0 ? -third : third) / std::pow(variance, 1.5), fourth / square(variance) - 3};
  }

  [[nodiscard]] double standard_entropy() const override {
    return 1 + std::numbers::egamma * (1 - c_);
  }

  /// Writes log(y) / c, or NaN for a point beyond the edge.
  void levels(const Column& points, Index n, double* out) const {
    Batch z;
    Batch distance;
    loc_scale().measure(edge_ ? edge_->with_origin_error(points, n, distance) : points, n, z);
    if (!HWY_DYNAMIC_DISPATCH(extreme_levels)(n, c_, z, out) && edge_) {
      return;
    }
    if (edge_) {
      Batch log_distance;
      edge_->measure(points, n, distance, log_distance);
      HWY_DYNAMIC_DISPATCH(extreme_edge_levels)(n, c_, z, distance, log_distance, out);
    }
    // The true edge can be a little outside the one that is reported.
    for (Index i = 0; i < n; ++i) {
      const bool beyond = points.x[i] < bounds_.lower || points.x[i] > bounds_.upper;
      if (beyond && (points.form == Column::Form::plain || points.offset[i] == 0)) {
        out[i] = not_a_number;
      }
    }
  }

  [[nodiscard]] double probability_at(double level, Tail tail) const {
    const double beyond_edge = c_ > 0 ? 0 : infinity;
    const double hazard = std::isnan(level) ? beyond_edge : std::exp(level);
    return tail == Tail::lower ? std::exp(-hazard) : -std::expm1(-hazard);
  }

  double c_;
  std::optional<LocScale> edge_;
  Interval bounds_{-infinity, infinity};
};

}  // namespace

const Family& generalized_extreme_family() {
  static const Family family =
      loc_scale_family<GeneralizedExtreme>({"generalized_extreme", "genextreme"}, "c");
  return family;
}

}  // namespace detail::inline families

GeneralizedExtreme::GeneralizedExtreme(double c, double loc, double scale)
    : Handle(std::make_shared<const detail::GeneralizedExtremeModel>(c, loc, scale)) {}

}  // namespace relent
#endif
