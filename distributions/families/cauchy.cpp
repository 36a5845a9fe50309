// The Cauchy distribution. Draws are by inversion, and the cdf and the quantile are within a few
// ulps of their values at the rounded z. The tails are so heavy that points matter where z or its
// square overflows; those are redone one at a time from log|z|.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "distributions/families/families.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/fit/likelihood_search.hpp"
#include "distributions/model/symmetric.hpp"
#include "math/convex_gaps.hpp"
#include "relent/continuous.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void cauchy_quantile(Index n, const double* probabilities, double* out) {
  const auto kernel = [](V p, Out z) HWY_ATTR {
    const SinCos angle = sin_cos_pi(p);
    z = hn::CopySign(angle.cos / angle.sin, p - 0.5);
  };
  transform(n, kernel, probabilities, into(out));
}

/// Returns whether the square of some z overflowed, and writes -inf for each that did.
bool cauchy_log_density(Index n, Unscaled points, double peak, double* out) {
  bool overflowed = false;
  const auto kernel = [=, &overflowed](V x, Out result) HWY_ATTR {
    const V z = (x - points.origin) * points.inverse_scale;
    const V sum = mul_add(z, z, 1);
    V log_sum = log_of_normal(sum);
    if (HWY_UNLIKELY(any(equal(sum, infinity)))) {
      overflowed = true;
      log_sum = select(equal(sum, infinity), infinity, log_sum);
    }
    result = peak - log_sum;
  };
  transform(n, kernel, points.x, into(out));
  return overflowed;
}

void cauchy_slope(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out slope) HWY_ATTR {
    const Mask far = hn::Abs(z) > 0x1p30;
    slope = select(far, -2, -2 * z) / select(far, z, mul_add(z, z, 1));
  };
  transform(n, kernel, standard, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(cauchy_quantile);
HWY_EXPORT(cauchy_log_density);
HWY_EXPORT(cauchy_slope);

// The affinity of two Cauchys is Legendre's function of degree alpha - 1 at 1 + 2 x, where x is
// their separation. These are its logarithm where it has a simpler form.

/// At degree -1/2 it is one over the arithmetic-geometric mean of 1 and √(1 + x).
Wide log_legendre_half(Wide x) {
  // Both means are kept less 1. Twenty steps are enough for any x that doubles can give.
  Wide arithmetic = std::expm1(std::log1p(x) / 2);
  Wide geometric = 0;
  for (int step = 0; step < 20; ++step) {
    const Wide next = (arithmetic + geometric) / 2;
    geometric = std::expm1((std::log1p(arithmetic) + std::log1p(geometric)) / 2);
    arithmetic = next;
  }
  return 0 - std::log1p(arithmetic);
}

/// The sum of C(n, k) C(n + k, k) x^k, by Horner's rule in logarithms.
Wide log_legendre_polynomial(int n, Wide x) {
  Wide log_sum = 0;
  for (int k = n; k > 0; --k) {
    const Wide log_rest = log_sum + std::log(x * (n + k) * (n - k + 1) / k / k);
    log_sum = std::max(log_rest, 0.0L) + std::log1p(std::exp(-std::abs(log_rest)));
  }
  return log_sum;
}

/// With both free the likelihood has one maximum (Copas 1975), but with the scale held it can have
/// one at each cluster. The search then starts from the best of many points of the data.
FitRules::Found estimate_cauchy(const FitSample& data, FitValues& values) {
  if (values.scale && !values.loc) {
    const std::size_t stride = 1 + data.values().size() / 256;
    double best = -infinity;
    for (std::size_t i = stride / 2; i < data.values().size(); i += stride) {
      const std::array numbers{data.values()[i], *values.scale};
      if (const double value = mean_log_likelihood(cauchy_family(), numbers, data); value > best) {
        best = value;
        values.loc = numbers[0];
      }
    }
  }
  return FitRules::Found::start;
}

class CauchyModel final : public SymmetricFamily {
 public:
  CauchyModel(double loc, double scale) : SymmetricFamily(cauchy_family(), {loc, scale}) {}

  bool cumulative(const Points& points, std::span<double> out) const override {
    SymmetricFamily::cumulative(points, out);
    for (Index i = 0; i < points.size(); ++i) {
      if (out[i] == 0) {
        out[i] = tail_probability(point_at(points.detail_columns()[0], i), Tail::lower);
      }
    }
    return true;
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    // Frame places a batch on the promise that no offset overflows, which holds for |z| < 1e40.
    const bool moderate =
        std::all_of(probabilities.begin(), probabilities.end(), [](double p) { return p > 1e-40; });
    return moderate ? SymmetricFamily::quantile(probabilities, out)
                    : quantile_by_tails(probabilities, out);
  }

  bool log_density_slope(const Points& points, std::span<double> out) const override {
    SymmetricFamily::log_density_slope(points, out);
    for (Index i = 0; i < points.size(); ++i) {
      if (out[i] != 0) {
        continue;
      }
      const Standard at = frame().measure(point_at(points.detail_columns()[0], i));
      if (std::isinf(at.z)) {
        out[i] = std::copysign(2 * std::exp(-at.log_z - frame().log_scale()), -at.z);
      }
    }
    return true;
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const double probability = SymmetricFamily::tail_probability(point, tail);
    return probability > 0 ? probability : std::exp(-frame().measure(point).log_z - log_pi);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    if (probability >= smallest_normal) {
      return SymmetricFamily::tail_quantile(probability, tail);
    }
    const double size = 1 / pi / probability;
    return frame().place({tail == Tail::lower ? -size : size, -std::log(probability) - log_pi});
  }

  // Chyzak and Nielsen (2019).
  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const auto* other = dynamic_cast<const CauchyModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return static_cast<double>(std::log1p(separation(*other)));
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const auto* other = dynamic_cast<const CauchyModel*>(&q);
    const bool is_polynomial = alpha == std::floor(alpha) && alpha <= greatest_whole_alpha;
    if (other == nullptr || !(is_polynomial || alpha == 0.5)) {
      return std::nullopt;
    }
    const Wide x = separation(*other);
    return static_cast<double>(is_polynomial
                                   ? log_legendre_polynomial(static_cast<int>(alpha) - 1, x)
                                   : log_legendre_half(x));
  }

  [[nodiscard]] std::optional<double> total_variation(const Model& q) const override {
    const auto* other = dynamic_cast<const CauchyModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return static_cast<double>(2 * std::atan(std::sqrt(separation(*other))) / pi);
  }

 private:
  static constexpr double log_pi = 2 * log_sqrt_two_pi - log_two;
  static constexpr double greatest_whole_alpha = 1000;

  [[nodiscard]] Wide separation(const CauchyModel& q) const {
    const Wide shift = Wide{q.frame().origin()} - frame().origin();
    const Change scale{frame().scale(), q.frame().scale()};
    return (shift * shift + scale.step * scale.step) / (4 * scale.from * scale.to);
  }

  [[nodiscard]] std::optional<Decay> end_decay(Tail /*end*/) const override {
    return Decay{power_law(-2)};
  }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.uniform(z);
    standard_quantile(std::ssize(z), z.data(), z.data());
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = -log_pi - frame().log_scale();
    const Unscaled standard = frame().defer_measure(points, n, out);
    if (!HWY_DYNAMIC_DISPATCH(cauchy_log_density)(n, standard, peak, out)) {
      return;
    }
    for (Index i = 0; i < n; ++i) {
      if (std::isinf(out[i])) {
        out[i] = peak - 2 * frame().measure(point_at(points, i)).log_z;
      }
    }
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    frame().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(cauchy_slope)(n, out, out);
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    std::transform(z, z + n, out, [](double at) { return std::atan2(1, -at) / pi; });
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    HWY_DYNAMIC_DISPATCH(cauchy_quantile)(n, probabilities, z);
  }

  [[nodiscard]] Moments standard_moments() const override {
    return {not_a_number, not_a_number, not_a_number, not_a_number};
  }
  [[nodiscard]] double standard_entropy() const override { return log_pi + 2 * log_two; }

  [[nodiscard]] FitRules fit_rules() const override { return {.estimate = estimate_cauchy}; }
};

}  // namespace

const Family& cauchy_family() {
  static const Family family{
      .name = "cauchy", .parameters = shapes_loc_scale(), .make = make_from_numbers<Cauchy, 2>};
  return family;
}

}  // namespace detail::inline families

Cauchy::Cauchy(double loc, double scale)
    : Handle(std::make_shared<const detail::CauchyModel>(loc, scale)) {}

}  // namespace relent
#endif
