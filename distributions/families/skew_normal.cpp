// The skew-normal distribution of Azzalini (1985):
//   f(z) = 2 φ(z) Φ(a z).
// Both tails follow from the short one, which is integrated, since its form in Owen's T cancels.
#include "distributions/families/prelude.hpp"
#include "distributions/model/expectation.hpp"
#include "distributions/model/tails.hpp"
#include "math/half_line.hpp"
#include "math/scalar.hpp"
#include "math/special/mills_ratio.hpp"

#include <hwy/foreach_target.h>

#include "math/normal-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void skew_normal_log_density(Index n, UnscaledPoints points, double a, double peak, double* out) {
  const auto kernel = [=](V x, Out result) HWY_ATTR {
    const V z = (x - points.origin) * points.inverse_scale;
    const V w = a == 0 ? splat(0) : a * z;
    const V scaled = erfcx(hn::Min(hn::Abs(w), splat(1e300)) * sqrt_half);
    const V half_square = 0.5 * w * w;
    // 2 Φ(w), less the factor e^(-w^2 / 2) where w is negative.
    const V twice = select(w < 0, scaled, 2 - scaled * exp(-half_square));
    result = mul_add(-0.5 * z, z, peak) + log(twice) - select(w < 0, half_square, 0);
  };
  transform(n, kernel, points.x, into(out));
}

void skew_normal_draws(Index n, double a, const double* folded, double* numbers) {
  const auto kernel = [=, norm = std::hypot(1.0, a)](V u, V v, Out z)
                          HWY_ATTR { z = mul_add(a, hn::Abs(u), v) * (1 / norm); };
  transform(n, kernel, folded, numbers, into(numbers));
}

/// The integral over s > 0 of e^(-k^2 (h s + s^2 / 2)) erfcx(a (h + s) / √2), for k^2 = 1 + a^2.
double skew_normal_short_tail(Index n, double a, double h) {
  const double k = std::hypot(1.0, a);
  const double unit = 1 / (k * (1 + k * h));
  const auto add = [=](V sum, V node, V weight) HWY_ATTR {
    const V s = unit * node;
    return mul_add(weight * exp(-k * s * (k * h + 0.5 * k * s)), erfcx(a * sqrt_half * (h + s)),
                   sum);
  };
  const HalfLineRule& rule = half_line_rule();
  return unit * accumulate(n, add, rule.nodes.data(), rule.weights.data());
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(skew_normal_log_density);
HWY_EXPORT(skew_normal_draws);
HWY_EXPORT(skew_normal_short_tail);

class SkewNormalModel final : public ContinuousFamily {
 public:
  SkewNormalModel(double a, double loc, double scale)
      : ContinuousFamily(skew_normal_family(), {a, loc, scale}), a_(a) {
    if (!(std::abs(a) <= 1e50)) {
      refuse_value("skew_normal", "a", "from -1e50 to 1e50", a);
    }
  }

 private:
  [[nodiscard]] Interval bounds() const override { return {-infinity, infinity}; }
  // The density is smooth, but rises over only 1 / a.
  [[nodiscard]] std::vector<double> kinks() const override { return {loc()}; }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    HWY_DYNAMIC_DISPATCH(skew_normal_log_density)
    (n, loc_scale().defer_measure(points, n, out), a_, -log_sqrt_two_pi - log_scale(), out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    std::transform(out, out + n, out, [this](double z) {
      return a_ == 0 || a_ * z > 30 ? -z : a_ / mills_ratio(-a_ * z) - z;
    });
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch folded;
    Batch z;
    stream.normal(folded.first(n));
    stream.normal(z.first(n));
    HWY_DYNAMIC_DISPATCH(skew_normal_draws)(n, a_, folded, z);
    loc_scale().place(n, z, out);
  }

  [[nodiscard]] SharedMap cube_map() const override { return spline_quantile_map(*this); }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    return std::exp(log_tail_probability(point, tail));
  }

  // For a >= 0 and h >= 0, let G be the mass below -h. Since f(z) + f(-z) = 2 φ(z), the mass below
  // h is G + erf(h / √2), and that above is 2 Φ(-h) - G.
  [[nodiscard]] double log_tail_probability(const Point& point, Tail tail) const override {
    const double z = std::copysign(1, a_) * loc_scale().measure(point).z;
    const bool is_short = std::signbit(a_) == (tail == Tail::upper);
    const double a = std::abs(a_);
    const double h = std::abs(z);
    if (h > 1e100) {
      return (z < 0) == is_short ? -(h * h + (is_short && a > 0 ? square(a * h) : 0)) / 2 : 0;
    }
    // Both without the factor φ(h).
    const double log_short =
        std::log(HWY_DYNAMIC_DISPATCH(skew_normal_short_tail)(HalfLineRule::size, a, h)) -
        square(a * h) / 2;
    const double log_normal = std::log(2 * mills_ratio(h));
    const double log_factor = -h * h / 2 - log_sqrt_two_pi;
    const double below = z <= 0
                             ? log_short + log_factor
                             : std::log(std::exp(log_short + log_factor) + std::erf(h * sqrt_half));
    const double above = log_normal + log1mexp(log_short - log_normal) + log_factor;
    if (below < -log_two) {
      return is_short ? below : log1mexp(below);
    }
    return is_short ? log1mexp(above) : above;
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    return invert_log_tail(*this, std::log(probability), tail, loc(), scale());
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    const bool is_short = a_ * sign_of(end) < 0;
    const Wide precision = (is_short ? 1 + Wide{a_} * a_ : 1) / (Wide{scale()} * scale());
    return TailExpansion{{.coefficient = -precision / 2, .power = 2},
                         {.coefficient = sign_of(end) * loc() * precision, .power = 1},
                         power_law(is_short ? -1 : 0)};
  }

  [[nodiscard]] Moments standard_moments() const override {
    const double mean = a_ / std::hypot(1.0, a_) * std::sqrt(2 / pi);
    const double variance = 1 - mean * mean;
    const double ratio = mean / std::sqrt(variance);
    return {mean, variance, (2 - pi / 2) * std::pow(ratio, 3), 2 * (pi - 3) * std::pow(ratio, 4)};
  }

  [[nodiscard]] double standard_entropy() const override {
    return integrated_entropy(SkewNormalModel(a_, 0, 1)).value_or(not_a_number);
  }

  double a_;
};

}  // namespace

const Family& skew_normal_family() {
  static const Family family = loc_scale_family<SkewNormal>({"skew_normal", "skewnorm"}, "a");
  return family;
}

}  // namespace detail::inline families

SkewNormal::SkewNormal(double a, double loc, double scale)
    : Handle(std::make_shared<const detail::SkewNormalModel>(a, loc, scale)) {}

}  // namespace relent
#endif
