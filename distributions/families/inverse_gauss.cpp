// The inverse Gaussian distribution:
//   f(z) = exp(-(z - mu)^2 / (2 mu^2 z)) / sqrt(2 π z^3) for z > 0.
// It is computed in terms of the deviation u = z / mu - 1 and the score u / sqrt(z), whose square
// is that of a standard normal. Its tails are written with Mills' ratio, since the usual formula
// has a factor e^(2 / mu) that overflows.
#include <numbers>

#include "distributions/families/prelude.hpp"
#include "distributions/kernels/precise_centre.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"
#include "math/special/mills_ratio.hpp"
#include "math/special/tail_numerics.hpp"

#include <hwy/foreach_target.h>

#include "distributions/kernels/density-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

// Michael, Schucany and Haas (1976): z is mu r or mu / r, the two points with a given squared
// score. Writes u if `relative`, and otherwise z.
void inverse_gauss_draws(Index n, double mu, bool relative, const double* normal,
                         const double* uniform, double* out) {
  const auto kernel = [=, half_root = std::sqrt(mu) / 2](V score, V choice, Out draw) HWY_ATTR {
    const V h = hn::Abs(score) * half_root;
    const V root = h + select(h > 1e150, h, hn::Sqrt(mul_add(h, h, 1)));
    const V inverse = 1 / root;
    const Mask above = choice * mul_add(root, root, 1) < 1;
    const V factor = select(above, root, inverse);
    draw = relative ? select(above, 2, -2) * h * factor
                    : hn::Min(mu * factor * factor, splat(largest_double));
  };
  transform(n, kernel, normal, uniform, into(out));
}

void inverse_gauss_deviations(Index n, double mu, const double* standard, double* u) {
  transform(
      n, [=](V z, Out out) HWY_ATTR { out = (z - mu) / mu; }, standard, into(u));
}

void inverse_gauss_log_density(Index n, double log_mu, double log_constant, const double* standard,
                               const double* log_standard, const double* deviation, double* out) {
  const auto kernel = [=](V z, V log_z, V u, Out result) HWY_ATTR {
    V fall = 0.5 * u * (u / z);
    if (HWY_UNLIKELY(any(equal(z, infinity)))) {
      fall = select(equal(z, infinity), exp(log_z - (2 * log_mu + log_two)), fall);
    }
    result = inside(z, mul_add(log_z, -1.5, log_constant) - fall);
  };
  transform(n, kernel, standard, log_standard, deviation, into(out));
}

void inverse_gauss_slope(Index n, double mu, const double* standard, const double* deviation,
                         double* out) {
  const auto kernel = [=](V z, V u, Out result) HWY_ATTR {
    const V inner = mul_add(u / z, mul_add(u, -0.5, -1), -1.5) / z;
    const V slope = select(u > 1e17, -1.5 / z - 0.5 / mu / mu, inner);
    result = select(hn::Or(has_sign_bit(z), hn::IsNaN(slope)), 0, slope);
  };
  transform(n, kernel, standard, deviation, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(inverse_gauss_draws);
HWY_EXPORT(inverse_gauss_deviations);
HWY_EXPORT(inverse_gauss_log_density);
HWY_EXPORT(inverse_gauss_slope);

// Below this mu, every quantile is within a factor of 2 of the mean.
constexpr double narrow_inverse_gauss_mu = 0x1p-12;

/// Both tails at a point's score, where `gap` is 2 / sqrt(z).
LogTails tails_at(double score, double gap) {
  const double log_height = -score * score / 2 - log_sqrt_two_pi;
  if (log_height == -infinity || gap == 0) {
    return with_complement(-infinity, score >= 0);
  }
  if (score < -0.5 || (score < 0 && gap > 2)) {
    return with_complement(log_height + std::log(mills_ratio(-score) + mills_ratio(score + gap)),
                           false);
  }
  return with_complement(log_height + log_mills_difference(score, gap), true);
}

/// The mean of log z, which is log mu - e^x E1(x) at x = 2 / mu. DLMF 6.6.2 and 6.9.1.
double mean_logarithm(double mu) {
  const double x = std::min(2 / mu, 1e300);
  if (x > 1) {
    const auto term = [x](double m) { return FractionTerm{-m * m, x + 2 * m + 1}; };
    return std::log(mu) - 1 / continued_fraction(x + 1, term);
  }
  double integral = -std::numbers::egamma - std::log(x);
  double power = -1;
  for (int k = 1; k <= 20; ++k) {
    power *= -x / k;
    integral += power / k;
  }
  return std::log(mu) - std::exp(x) * integral;
}

class InverseGaussModel final : public ContinuousFamily {
 public:
  InverseGaussModel(double mu, double loc, double scale)
      : ContinuousFamily(inverse_gauss_family(),
                         {require_positive("inverse_gauss", "mu", mu), loc, scale}),
        mu_(mu),
        log_mu_(std::log(mu)),
        centre_(mu < narrow_inverse_gauss_mu ? std::optional(PreciseCentre(loc_scale(), mu))
                                             : std::nullopt) {}

 private:
  void log_density_batch(const Column& points, Index n, double* out) const override {
    Batch log_z;
    Batch u;
    loc_scale().measure(points, n, out, log_z);
    deviations(points, n, out, u);
    const double log_constant = -log_sqrt_two_pi - log_scale();
    HWY_DYNAMIC_DISPATCH(inverse_gauss_log_density)(n, log_mu_, log_constant, out, log_z, u, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    Batch u;
    loc_scale().measure(points, n, out);
    deviations(points, n, out, u);
    HWY_DYNAMIC_DISPATCH(inverse_gauss_slope)(n, mu_, out, u, out);
  }

  void draw_batch(RandomStream& stream, Index n, Column& out) const override {
    Batch draws;
    Batch choices;
    stream.normal(draws.first(n));
    stream.uniform(choices.first(n));
    HWY_DYNAMIC_DISPATCH(inverse_gauss_draws)(n, mu_, centre_.has_value(), draws, choices, draws);
    if (centre_) {
      centre_->place(n, draws, out);
    } else {
      loc_scale().place_from_edge(n, draws, out);
    }
  }

  [[nodiscard]] SharedMap cube_map() const override { return spline_quantile_map(*this); }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const StandardPoint at = loc_scale().measure(point);
    if (at.z <= 0) {
      return tail == Tail::lower ? 0 : 1;
    }
    const double u = centre_ ? centre_->deviation(point, at.z) : (at.z - mu_) / mu_;
    const double root = std::isinf(at.z) ? std::exp(at.log_z / 2) : std::sqrt(at.z);
    const LogTails tails = tails_at(std::isinf(u) ? root / mu_ : u / root, 2 / root);
    return std::exp(tail == Tail::lower ? tails.lower : tails.upper);
  }

  // The density of t = log(z / mu) is log-concave.
  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    const double root_mu = std::sqrt(mu_);
    const auto evaluate = [&](double t) -> TailsAndDensity {
      const double score = 2 * std::sinh(t / 2) / root_mu;
      const double gap = 2 * std::exp(-t / 2) / root_mu;
      return {tails_at(score, gap), -(score * score + t + log_mu_) / 2 - log_sqrt_two_pi,
              -0.5 - score * (score + gap) / 2};
    };
    const bool upper = tail == Tail::upper;
    double guess = 2 * std::asinh(normal_quantile(probability) * root_mu / 2);
    if (upper) {
      // No tail is heavier than that of the limit of large mu, which is Lévy's distribution.
      guess = std::min(-guess, -2 * std::log(probability) - log_mu_);
    } else if (mu_ > 1) {
      guess = std::min(guess, 1 - log_mu_);
    }
    const double t = solve_tail(evaluate, guess, std::min(root_mu, 1.0), probability, upper);
    if (centre_) {
      return centre_->place(std::expm1(t));
    }
    const double z = mu_ * std::exp(t / 2) * std::exp(t / 2);
    return loc_scale().place({z, std::isnormal(z) ? std::log(z) : t + log_mu_});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail end) const override {
    return end == Tail::lower ? TailExpansion{{-0.5L * scale(), 1}, power_law(1.5)}
                              : TailExpansion{{-0.5L / (mean() * mu_), 1}, power_law(-1.5)};
  }

  [[nodiscard]] Moments standard_moments() const override {
    return {mu_, mu_ * mu_ * mu_, 3 * std::sqrt(mu_), 15 * mu_};
  }

  // The scale can bring back into range a variance whose standard form is not.
  [[nodiscard]] std::optional<Moments> moments_of(Index coordinate) const override {
    Moments moments = standard_moments();
    moments.mean = ContinuousFamily::moments_of(coordinate).value_or(moments).mean;
    moments.variance = static_cast<double>(mean() * mean() * mu_);
    return moments;
  }

  [[nodiscard]] double standard_entropy() const override {
    return 0.5 + log_sqrt_two_pi + 1.5 * mean_logarithm(mu_);
  }

  /// The mean less loc.
  [[nodiscard]] long double mean() const { return static_cast<long double>(mu_) * scale(); }

  void deviations(const Column& points, Index n, const double* z, double* u) const {
    if (centre_) {
      centre_->deviation(points, n, z, u);
    } else {
      HWY_DYNAMIC_DISPATCH(inverse_gauss_deviations)(n, mu_, z, u);
    }
  }

  double mu_;
  double log_mu_;
  std::optional<PreciseCentre> centre_;
};

}  // namespace

const Family& inverse_gauss_family() {
  static const Family family = loc_scale_family<InverseGauss>({"inverse_gauss", "invgauss"}, "mu");
  return family;
}

}  // namespace detail::inline families

InverseGauss::InverseGauss(double mu, double loc, double scale)
    : Handle(std::make_shared<const detail::InverseGaussModel>(mu, loc, scale)) {}

}  // namespace relent
#endif
