// The lognormal distribution:
//   f(z) = exp(-log(z)^2 / (2 s^2)) / (s z sqrt(2 π)) for z > 0.
// It uses the normal's kernels, applied to log z. For a small s that logarithm is taken from the
// deviation about the median, since rounding z would cost a factor of 1 / s.
#include "distributions/families/prelude.hpp"
#include "distributions/kernels/precise_centre.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"
#include "math/special/convex_gaps.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/edge_density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {
namespace {

/// log z / s, by a multiplication unless the reciprocal has lost digits or overflowed.
HWY_INLINE V normal_score(V log_z, double s, double inverse) {
  return HWY_LIKELY(s > 1e-300 && s < 1e300) ? log_z * inverse : log_z / s;
}

}  // namespace

void lognormal_log_density(const LocScale& edge, const PreciseCentre* centre, const Column& points,
                           Index n, double s, double log_constant, double* out) {
  const auto formula = [=, inverse = 1 / s](V /*z*/, V log_z) HWY_ATTR {
    const V score = normal_score(log_z, s, inverse);
    return mul_add(-0.5 * score, score, log_constant - log_z);
  };
  density_from_edge(edge, centre, points, n, formula, out);
}

void lognormal_slope(Index n, double s, const double* standard, const double* log_standard,
                     double* out) {
  const auto kernel = [=, inverse = 1 / s](V z, V log_z, Out result) HWY_ATTR {
    const V slope = (-1 - normal_score(normal_score(log_z, s, inverse), s, inverse)) / z;
    result = select(hn::Or(has_sign_bit(z), hn::IsNaN(slope)), 0, slope);
  };
  transform(n, kernel, standard, log_standard, into(out));
}

void lognormal_scores(Index n, double s, const double* standard, const double* log_standard,
                      double* out) {
  const auto kernel = [=](V z, V log_z, Out result)
                          HWY_ATTR { result = select(has_sign_bit(z), -infinity, log_z / s); };
  transform(n, kernel, standard, log_standard, into(out));
}

void lognormal_from_scores(Index n, double s, const double* scores, double* z, double* log_z) {
  const auto kernel = [=](V score, Out standard, Out log_standard) HWY_ATTR {
    standard = exp(score * s);
    log_standard = score * s;
  };
  transform(n, kernel, scores, into(z), into(log_z));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(lognormal_log_density);
HWY_EXPORT(lognormal_slope);
HWY_EXPORT(lognormal_scores);
HWY_EXPORT(lognormal_from_scores);

// Below this s, every quantile is within a factor of 2 of the median.
constexpr double narrow_lognormal_s = 1.0 / 64;

class LognormalModel final : public ContinuousFamily {
 public:
  LognormalModel(double s, double loc, double scale)
      : ContinuousFamily(lognormal_family(), {require_positive("lognormal", "s", s), loc, scale}),
        s_(s),
        log_constant_(-log_sqrt_two_pi - std::log(s) - log_scale()),
        median_(s < narrow_lognormal_s ? std::make_unique<PreciseCentre>(loc_scale(), 1)
                                       : nullptr) {}

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    HWY_DYNAMIC_DISPATCH(lognormal_log_density)
    (loc_scale(), median_.get(), points, n, s_, log_constant_, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    Batch log_z;
    measure(points, n, out, log_z);
    HWY_DYNAMIC_DISPATCH(lognormal_slope)(n, s_, out, log_z, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch score;
    stream.normal(score.first(n));
    place_overwriting(n, score, out);
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    Batch log_z;
    measure(points.detail_columns()[0], points.size(), out.data(), log_z);
    HWY_DYNAMIC_DISPATCH(lognormal_scores)(points.size(), s_, out.data(), log_z, out.data());
    normal_cdf_each(points.size(), out.data(), out.data());
    return true;
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    Batch score;
    normal_quantile_each(out.size(), probabilities.data(), score);
    place_overwriting(out.size(), score, out.detail_columns()[0]);
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const StandardPoint at = loc_scale().measure(point);
    const double log_z = median_ ? median_->refined_log(point, at) : at.log_z;
    const double score = std::signbit(at.z) ? -infinity : log_z / s_;
    return normal_cdf(tail == Tail::lower ? score : -score);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const double score = normal_quantile(probability);
    const double log_z = s_ * (tail == Tail::lower ? score : -score);
    return median_ ? median_->place(std::expm1(log_z))
                   : loc_scale().place({std::exp(log_z), log_z});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    const Wide precision = 1 / (Wide{s_} * s_);
    const Wide exponent = std::log(Wide{scale()}) * precision - 1;
    return TailExpansion{{.coefficient = -precision / 2, .log_power = 2},
                         power_law(end == Tail::upper ? exponent : -exponent)};
  }

  [[nodiscard]] Moments standard_moments() const override {
    // In powers of the squared coefficient of variation, so that nothing cancels for a small s.
    const double w = std::expm1(s_ * s_);
    const double variation = s_ < epsilon ? s_ : std::sqrt(w);
    return {std::exp(s_ * s_ / 2), w * (1 + w), (3 + w) * variation,
            w * (16 + w * (15 + w * (6 + w)))};
  }

  // A small scale can bring back into range a mean or a variance whose standard form overflows.
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    std::optional<Moments> moments = ContinuousFamily::moments_of(coordinate);
    if (s_ > 1 && std::isinf(moments->variance)) {
      moments->mean = loc() + std::exp(s_ * s_ / 2 + log_scale());
      moments->variance = -std::expm1(-s_ * s_) * std::exp(2 * (s_ * s_ + log_scale()));
    }
    return moments;
  }

  [[nodiscard]] double standard_entropy() const override {
    return 0.5 + log_sqrt_two_pi + std::log(s_);
  }

  void measure(const Column& points, Index n, double* z, double* log_z) const {
    loc_scale().measure(points, n, z, log_z);
    if (median_) {
      median_->refine_logs(points, n, z, log_z);
    }
  }

  /// Maps standard normal numbers to points, and overwrites `score`.
  void place_overwriting(Index n, double* score, Column& out) const {
    if (median_) {
      median_->place_logs(n, score, s_, out);
    } else {
      Batch z;
      HWY_DYNAMIC_DISPATCH(lognormal_from_scores)(n, s_, score, z, score);
      loc_scale().place(n, z, score, out);
    }
  }

  double s_;
  double log_constant_;
  std::unique_ptr<const PreciseCentre> median_;
};

}  // namespace

const Family& lognormal_family() {
  static const Family family = loc_scale_family<Lognormal>({"lognormal", "lognorm"}, "s");
  return family;
}

}  // namespace detail::inline families

Lognormal::Lognormal(double s, double loc, double scale)
    : Handle(std::make_shared<const detail::LognormalModel>(s, loc, scale)) {}

}  // namespace relent
#endif
