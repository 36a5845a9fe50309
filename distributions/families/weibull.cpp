// The Weibull distribution:
//   f(z) = c z^(c - 1) exp(-z^c) for z >= 0.
// The hazard z^c is exponential. Draws are by inversion. For a large c, log z is taken from the
// deviation about z = 1, since rounding z would cost a factor of c.
#include <numbers>

#include "distributions/families/prelude.hpp"
#include "distributions/kernels/precise_centre.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"
#include "math/special/functions.hpp"
#include "math/special/log_gamma_series.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/edge_density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void weibull_log_density(const LocScale& edge, const PreciseCentre* centre, const Column& points,
                         Index n, double c, double log_constant, double* out) {
  const auto formula = [=](V /*z*/, V log_z) HWY_ATTR {
    return log_power(c - 1, log_z) + (log_constant - exp(c * log_z));
  };
  density_from_edge(edge, centre, points, n, formula, out);
}

void weibull_slope(Index n, double c, const double* standard, const double* log_standard,
                   double* out) {
  const auto kernel = [=](V z, V log_z, Out result) HWY_ATTR {
    // Far from 1 the hazard may leave the doubles although its quotient by z does not.
    const V log_hazard = c * log_z;
    const V far = (c == 1 ? splat(0) : (c - 1) / z) - c * exp(log_power(c - 1, log_z));
    const V slope = select(hn::Abs(log_hazard) < 1, mul_add(expm1(log_hazard), -c, -1) / z, far);
    result = select(has_sign_bit(z), 0, slope);
  };
  transform(n, kernel, standard, log_standard, into(out));
}

void weibull_cdf(Index n, double c, const double* standard, const double* log_standard,
                 double* out) {
  const auto kernel = [=](V z, V log_z, Out cdf) HWY_ATTR {
    cdf = select(has_sign_bit(z), 0, hn::Abs(expm1(-exp(c * log_z))));
  };
  transform(n, kernel, standard, log_standard, into(out));
}

/// Writes log z for `n` draws, and their log densities, which the hazard gives on the way.
void weibull_log_draws(RandomStream& stream, Index n, double c, double log_constant, Batch& log_z,
                       Batch& logs) {
  stream.uniform(logs.first(n));
  // In two passes, since a processor overlaps short chains of operations better than long ones.
  transform(
      n, [](V u, Out hazard) HWY_ATTR { hazard = -log_of_normal(u); }, logs, into(logs));
  // The floor keeps sums of such logarithms finite.
  const auto kernel = [=, inverse = 1 / std::max(c, 1e-305)](V hazard, Out out, Out log_density)
                          HWY_ATTR {
                            const V logarithm = log_of_normal(hazard) * inverse;
                            out = logarithm;
                            log_density = mul_add(logarithm, c - 1, log_constant - hazard);
                          };
  transform(n, kernel, logs, into(log_z), into(logs));
}

void weibull_log_quantile(Index n, double c, const double* probabilities, double* out) {
  const auto kernel = [=](V p, Out log_z) HWY_ATTR { log_z = log(hn::Abs(log1p(-p))) / c; };
  transform(n, kernel, probabilities, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(weibull_log_density);
HWY_EXPORT(weibull_slope);
HWY_EXPORT(weibull_cdf);
HWY_EXPORT(weibull_log_draws);
HWY_EXPORT(weibull_log_quantile);

using std::numbers::egamma;

// Above this c, points are measured from z = 1.
constexpr double steep_weibull_c = 16;
// Above this c, every quantile is within a factor of 2 of z = 1, and is placed from there.
constexpr double narrow_weibull_c = 1100;

/// The scale-free moments of E^h, for a standard exponential E. The variation is the standard
/// deviation over the mean.
struct RelativeMoments {
  double log_variation = 0;
  double skewness = 0;
  double excess_kurtosis = 0;
};

RelativeMoments relative_moments(double h) {
  const bool by_series = 4 * h < series_radius;
  const auto log_moment = [&](double k) {
    return by_series ? log_gamma_series(h, [k](double j) { return std::pow(k, j) - k; })
                     : log_gamma_one_plus(k * h) - k * log_gamma_one_plus(h);
  };
  const double g2 = log_moment(2);
  const double g3 = log_moment(3);
  const double g4 = log_moment(4);
  if (g4 > 700) {
    return {g2 / 2, std::exp(g3 - 1.5 * g2), std::exp(g4 - 2 * g2)};
  }
  // The parts of the central moments that are linear in g cancel, so a series does that exactly.
  const auto third_weight = [](double j) { return std::pow(3, j) - 3 * std::exp2(j) + 3; };
  const auto fourth_weight = [](double j) {
    return std::pow(4, j) - 4 * std::pow(3, j) + 6 * std::exp2(j) - 4;
  };
  const double third =
      (by_series ? log_gamma_series(h, third_weight) : g3 - 3 * g2) + expm1mx(g3) - 3 * expm1mx(g2);
  const double fourth = (by_series ? log_gamma_series(h, fourth_weight) : g4 - 4 * g3 + 6 * g2) +
                        expm1mx(g4) - 4 * expm1mx(g3) + 6 * expm1mx(g2);
  const double variance = std::expm1(g2);
  return {std::log(variance) / 2, third / std::pow(variance, 1.5), fourth / square(variance) - 3};
}

class WeibullModel final : public ContinuousFamily {
 public:
  WeibullModel(double c, double loc, double scale)
      : ContinuousFamily(weibull_family(), {require_positive("weibull", "c", c), loc, scale}),
        c_(c),
        log_constant_(log_of_ratio(c, scale)),
        centre_(loc_scale(), 1) {}

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    const PreciseCentre* centre = c_ > steep_weibull_c ? &centre_ : nullptr;
    HWY_DYNAMIC_DISPATCH(weibull_log_density)
    (loc_scale(), centre, points, n, c_, log_constant_, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    Batch log_z;
    measure(points, n, out, log_z);
    HWY_DYNAMIC_DISPATCH(weibull_slope)(n, c_, out, log_z, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch unused;
    draw_both(stream, n, out, unused);
  }

  void draw_with_log_density(RandomStream& stream, Points& out, Batch& logs) const override {
    draw_both(stream, out.size(), out.detail_columns()[0], logs);
    if (!(c_ > 1e-300 && c_ <= steep_weibull_c)) {
      log_density(out, logs.first(out.size()));
    }
  }

  void draw_both(RandomStream& stream, Index n, Column& out, Batch& logs) const {
    Batch log_z;
    HWY_DYNAMIC_DISPATCH(weibull_log_draws)(stream, n, c_, log_constant_, log_z, logs);
    place_logs(n, log_z, out);
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    Batch log_z;
    measure(points.detail_columns()[0], points.size(), out.data(), log_z);
    HWY_DYNAMIC_DISPATCH(weibull_cdf)(points.size(), c_, out.data(), log_z, out.data());
    return true;
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    Batch log_z;
    HWY_DYNAMIC_DISPATCH(weibull_log_quantile)(out.size(), c_, probabilities.data(), log_z);
    place_logs(out.size(), log_z, out.detail_columns()[0]);
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const StandardPoint at = loc_scale().measure(point);
    const double log_z = c_ > steep_weibull_c ? centre_.refined_log(point, at) : at.log_z;
    const double hazard = std::signbit(at.z) ? 0 : std::exp(c_ * log_z);
    return tail == Tail::lower ? -std::expm1(-hazard) : std::exp(-hazard);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const double hazard = tail == Tail::lower ? -std::log1p(-probability) : -std::log(probability);
    const double log_z = std::log(hazard) / c_;
    return c_ > narrow_weibull_c ? centre_.place(std::expm1(log_z))
                                 : loc_scale().place({std::exp(log_z), log_z});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    TailExpansion terms;
    if (c_ != 1) {
      const double sign = end == Tail::lower ? 1 : -1;
      terms = {power_law(sign), power_law(-sign * c_)};
    }
    if (end == Tail::upper) {
      subtract_shifted_power(terms, loc(), scale(), c_);
    }
    return terms;
  }

  [[nodiscard]] Moments standard_moments() const override {
    return moments_in(LocScale("weibull", 0, 1));
  }

  // Through logarithms, since a scale can bring back into range what the standard form loses.
  [[nodiscard]] std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    return moments_in(loc_scale());
  }

  [[nodiscard]] double standard_entropy() const override {
    return egamma * (1 - 1 / c_) - std::log(c_) + 1;
  }

  void measure(const Column& points, Index n, double* z, double* log_z) const {
    loc_scale().measure(points, n, z, log_z);
    if (c_ > steep_weibull_c) {
      centre_.refine_logs(points, n, z, log_z);
    }
  }

  void place_logs(Index n, const double* log_z, Column& out) const {
    if (c_ > narrow_weibull_c) {
      centre_.place_logs(n, log_z, 1, out);
    } else {
      exp_each(n, log_z, out.offset);
      loc_scale().place(n, out.offset, log_z, out);
    }
  }

  [[nodiscard]] Moments moments_in(const LocScale& units) const {
    // Below this range only the deviation changes, as 1 / c. Above it, every moment overflows.
    const double h = std::clamp(1 / c_, 1e-20, 1e5);
    const RelativeMoments relative = relative_moments(h);
    const double log_mean = log_gamma_one_plus(h);
    const double log_deviation =
        log_mean + relative.log_variation - (c_ > 1e20 ? std::log(c_ * h) : 0);
    const auto scaled = [&](double log_size) {
      return std::abs(log_size) < 700 ? units.scale() * std::exp(log_size)
                                      : std::exp(log_size + units.log_scale());
    };
    return {units.origin() + scaled(log_mean), square(scaled(log_deviation)), relative.skewness,
            relative.excess_kurtosis};
  }

  double c_;
  double log_constant_;
  PreciseCentre centre_;
};

}  // namespace

const Family& weibull_family() {
  static const Family family = loc_scale_family<Weibull>({"weibull", "weibull_min"}, "c");
  return family;
}

}  // namespace detail::inline families

Weibull::Weibull(double c, double loc, double scale)
    : Handle(std::make_shared<const detail::WeibullModel>(c, loc, scale)) {}

}  // namespace relent
#endif
