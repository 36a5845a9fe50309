// The Weibull distribution: the hazard z^c is exponential. Draws are by inversion. For a large c,
// log z is taken from the deviation about z = 1, since rounding z would cost a factor of c.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <optional>

#include "core/checks.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/kernels/centre.hpp"
#include "distributions/model/univariate.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"
#include "math/special.hpp"
#include "math/zeta.hpp"
#include "relent/continuous.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/edge_density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void weibull_log_density(const LocScale& edge, const Centre* centre, const Column& points, Index n,
                         double c, double log_constant, double* out) {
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

void weibull_log_draws(Index n, double c, double* numbers) {
  // The floor keeps sums of such logarithms finite.
  const double inverse = 1 / std::max(c, 1e-305);
  // In two passes, since a processor overlaps short chains of operations better than long ones.
  transform(
      n, [](V u, Out hazard) HWY_ATTR { hazard = -log_of_normal(u); }, numbers, into(numbers));
  const auto kernel = [=](V hazard, Out log_z)
                          HWY_ATTR { log_z = log_of_normal(hazard) * inverse; };
  transform(n, kernel, numbers, into(numbers));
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
constexpr double steep = 16;
// Above this c, every quantile is within a factor of 2 of z = 1, and is placed from there.
constexpr double narrow_weibull = 1100;

/// Of the power h of an exponential variable. Its variation is its deviation over its mean.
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

FitRules::Found estimate_weibull(const FitSample& data, FitValues& values) {
  if (!values.loc) {
    return FitRules::Found::start;
  }
  const bool has_shape = values.shapes[0].has_value();
  const double most = data.most() - *values.loc;
  const FitSample logs = data.logs_from(*values.loc, most);
  // The log of a draw has the deviation π / (c √6).
  const double centre = values.scale ? log_of_ratio(*values.scale, most) : logs.mean();
  const double c = fill(values.shapes[0], pi / std::sqrt(6.0) / logs.deviation_about(centre));
  double sum = 0;
  for (const double log_z : logs.values()) {
    sum += std::expm1(c * log_z);
  }
  const double log_unit = std::log1p(sum / static_cast<double>(logs.values().size())) / c;
  fill(values.scale,
       log_unit > -700 ? most * std::exp(log_unit) : std::exp(std::log(most) + log_unit));
  return has_shape ? FitRules::Found::maximum : FitRules::Found::start;
}

class WeibullModel final : public ContinuousFamily {
 public:
  WeibullModel(double c, double loc, double scale)
      : ContinuousFamily(weibull_family(), {require_positive("weibull", "c", c), loc, scale}),
        c_(c),
        log_constant_(log_of_ratio(c, scale)),
        centre_(frame(), 1) {}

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
    const Standard at = frame().measure(point);
    const double log_z = c_ > steep ? centre_.refined_log(point, at) : at.log_z;
    const double hazard = std::signbit(at.z) ? 0 : std::exp(c_ * log_z);
    return tail == Tail::lower ? -std::expm1(-hazard) : std::exp(-hazard);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const double hazard = tail == Tail::lower ? -std::log1p(-probability) : -std::log(probability);
    const double log_z = std::log(hazard) / c_;
    return c_ > narrow_weibull ? centre_.place(std::expm1(log_z))
                               : frame().place({std::exp(log_z), log_z});
  }

  // Through logarithms, since a scale can bring back into range what the standard form loses.
  [[nodiscard]] std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    return moments_in(frame());
  }

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const WeibullModel* other = with_same_loc(q);
    if (other == nullptr) {
      return std::nullopt;
    }
    // With r the ratio of the shapes, and m the log of the mean of q's hazard, the divergence is
    // (e^m - 1 - m) + (log Γ(r) + γ (r - 1)), and neither part is negative.
    const double excess = (other->c_ - c_) / c_;
    if (excess > 1e300) {
      return infinity;
    }
    const double log_r = log_of_ratio(other->c_, c_);
    const bool is_near = std::abs(excess) < series_radius;
    const double curve = is_near ? log_gamma_series(excess) : 0;
    const double log_factorial =
        is_near ? log_r + (curve - egamma * excess) : log_gamma_one_plus(other->c_ / c_);
    const double of_shapes = is_near ? curve : log_factorial - log_r + egamma * excess;
    return expm1mx(log_rate_of(*other) + log_factorial) + of_shapes;
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const WeibullModel* other = with_same_loc(q);
    if (other == nullptr || other->c_ != c_ || std::isinf(alpha * log_rate_of(*other))) {
      return std::nullopt;
    }
    return -jensen_gap(alpha, -log_rate_of(*other));
  }

 private:
  [[nodiscard]] const WeibullModel* with_same_loc(const Model& q) const {
    const auto* other = dynamic_cast<const WeibullModel*>(&q);
    return other != nullptr && other->frame().origin() == frame().origin() ? other : nullptr;
  }

  /// The log of q's hazard where this one's is 1.
  [[nodiscard]] double log_rate_of(const WeibullModel& q) const {
    return q.c_ * log_of_ratio(frame().scale(), q.frame().scale());
  }

  [[nodiscard]] Interval bounds() const override { return {frame().origin(), infinity}; }

  [[nodiscard]] std::optional<Decay> end_decay(Tail end) const override {
    Decay terms;
    if (c_ != 1) {
      const double sign = end == Tail::lower ? 1 : -1;
      terms = {power_law(sign), power_law(-sign * c_)};
    }
    if (end == Tail::lower) {
      return terms;
    }
    // The binomial series of -((t - loc) / scale)^c, which has ceil(c) unbounded terms.
    constexpr int most_terms = 1024;
    const double count = frame().origin() == 0 ? 1 : std::ceil(c_);
    if (count > most_terms) {
      return std::nullopt;
    }
    long double coefficient =
        -std::pow(static_cast<long double>(frame().scale()), -static_cast<long double>(c_));
    for (int k = 0; k < count; ++k) {
      if (!std::isnormal(coefficient)) {
        return std::nullopt;
      }
      terms.push_back({.coefficient = coefficient, .power = c_ - k});
      coefficient = -coefficient * frame().origin() * (c_ - k) / (k + 1);
    }
    return terms;
  }

  void measure(const Column& points, Index n, double* z, double* log_z) const {
    frame().measure(points, n, z, log_z);
    if (c_ > steep) {
      centre_.refine_logs(points, n, z, log_z);
    }
  }

  void place_logs(Index n, const double* log_z, Column& out) const {
    if (c_ > narrow_weibull) {
      centre_.place_logs(n, log_z, 1, out);
    } else {
      exp_each(n, log_z, out.offset);
      frame().place(n, out.offset, log_z, out);
    }
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch log_z;
    stream.uniform(log_z.first(n));
    HWY_DYNAMIC_DISPATCH(weibull_log_draws)(n, c_, log_z);
    place_logs(n, log_z, out);
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const Centre* centre = c_ > steep ? &centre_ : nullptr;
    HWY_DYNAMIC_DISPATCH(weibull_log_density)(frame(), centre, points, n, c_, log_constant_, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    Batch log_z;
    measure(points, n, out, log_z);
    HWY_DYNAMIC_DISPATCH(weibull_slope)(n, c_, out, log_z, out);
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

  [[nodiscard]] Moments standard_moments() const override {
    return moments_in(LocScale("weibull", 0, 1));
  }
  [[nodiscard]] double standard_entropy() const override {
    return egamma * (1 - 1 / c_) - std::log(c_) + 1;
  }
  [[nodiscard]] FitRules fit_rules() const override { return {estimate_weibull}; }

  double c_;
  double log_constant_;
  Centre centre_;
};

}  // namespace

const Family& weibull_family() {
  static const Family family{.name = "weibull",
                             .aliases = {"weibull_min"},
                             .parameters = shapes_loc_scale({"c"}),
                             .make = make_from_numbers<Weibull, 3>};
  return family;
}

}  // namespace detail::inline families

Weibull::Weibull(double c, double loc, double scale)
    : Handle(std::make_shared<const detail::WeibullModel>(c, loc, scale)) {}

}  // namespace relent
#endif
