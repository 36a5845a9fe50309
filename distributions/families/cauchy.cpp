// The Cauchy distribution:
//   f(z) = 1 / (π (1 + z^2)).
// Draws are by inversion, and the cdf and the quantile are within a few ulps of their values at the
// rounded z. The tails are so heavy that points matter where z or its square overflows; those are
// redone one at a time from log|z|.

#include "distributions/families/prelude.hpp"
#include "distributions/model/symmetric.hpp"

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

/// Returns false, and leaves some results wrong, if the square of a z is not finite.
bool cauchy_log_density(Index n, UnscaledPoints points, double peak, double* out) {
  const auto kernel = [=](V x, Out result) HWY_ATTR {
    const V z = (x - points.origin) * points.inverse_scale;
    const V sum = mul_add(z, z, 1);
    result = peak - log_of_normal(sum);
    return unless_positive_normal(sum);
  };
  return try_transform(n, kernel, points.x, into(out));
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

class CauchyModel final : public SymmetricFamily {
 public:
  CauchyModel(double loc, double scale) : SymmetricFamily(cauchy_family(), {loc, scale}) {}

 private:
  static constexpr double log_pi = 2 * log_sqrt_two_pi - log_two;

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = -log_pi - log_scale();
    const UnscaledPoints standard = loc_scale().defer_measure(points, n, out);
    if (HWY_DYNAMIC_DISPATCH(cauchy_log_density)(n, standard, peak, out)) {
      return;
    }
    for (Index i = 0; i < n; ++i) {
      const StandardPoint at = loc_scale().measure(point_at(points, i));
      if (!(std::abs(at.z) < 1e150)) {
        out[i] = peak - 2 * at.log_z;
      }
    }
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    loc_scale().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(cauchy_slope)(n, out, out);
  }

  bool log_density_slope(const Points& points, std::span<double> out) const override {
    SymmetricFamily::log_density_slope(points, out);
    for (Index i = 0; i < points.size(); ++i) {
      if (out[i] != 0) {
        continue;
      }
      const StandardPoint at = loc_scale().measure(point_at(points.detail_columns()[0], i));
      if (std::isinf(at.z)) {
        out[i] = std::copysign(2 * std::exp(-at.log_z - log_scale()), -at.z);
      }
    }
    return true;
  }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.uniform(z);
    standard_quantile(std::ssize(z), z.data(), z.data());
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    std::transform(z, z + n, out, [](double at) { return std::atan2(1, -at) / pi; });
  }

  bool cumulative(const Points& points, std::span<double> out) const override {
    SymmetricFamily::cumulative(points, out);
    for (Index i = 0; i < points.size(); ++i) {
      if (out[i] == 0) {
        out[i] = tail_probability(point_at(points.detail_columns()[0], i), Tail::lower);
      }
    }
    return true;
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    HWY_DYNAMIC_DISPATCH(cauchy_quantile)(n, probabilities, z);
  }

  bool quantile(std::span<const double> probabilities, Points& out) const override {
    // LocScale places a batch on the promise that no offset overflows, which holds for |z| < 1e40.
    const bool moderate =
        std::all_of(probabilities.begin(), probabilities.end(), [](double p) { return p > 1e-40; });
    return moderate ? SymmetricFamily::quantile(probabilities, out)
                    : quantile_by_tails(probabilities, out);
  }

  [[nodiscard]] double tail_probability(const Point& point, Tail tail) const override {
    const double probability = SymmetricFamily::tail_probability(point, tail);
    return probability > 0 ? probability : std::exp(-loc_scale().measure(point).log_z - log_pi);
  }

  [[nodiscard]] Point tail_quantile(double probability, Tail tail) const override {
    if (probability >= smallest_normal) {
      return SymmetricFamily::tail_quantile(probability, tail);
    }
    const double size = 1 / pi / probability;
    return loc_scale().place({tail == Tail::lower ? -size : size, -std::log(probability) - log_pi});
  }

  [[nodiscard]] std::optional<TailExpansion> expansion_at_end(Tail /*end*/) const override {
    return TailExpansion{power_law(-2)};
  }

  [[nodiscard]] Moments standard_moments() const override {
    return {not_a_number, not_a_number, not_a_number, not_a_number};
  }

  [[nodiscard]] double standard_entropy() const override { return log_pi + 2 * log_two; }
};

}  // namespace

const Family& cauchy_family() {
  static const Family family = loc_scale_family<Cauchy>({"cauchy"});
  return family;
}

}  // namespace detail::inline families

Cauchy::Cauchy(double loc, double scale)
    : Handle(std::make_shared<const detail::CauchyModel>(loc, scale)) {}

}  // namespace relent
#endif
