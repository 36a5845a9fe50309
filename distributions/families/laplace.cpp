// The Laplace distribution. Draws are by inversion, and the cdf and the quantile are within 2 ulps
// of their values at the rounded z.
#include <algorithm>
#include <cmath>
#include <memory>

#include "distributions/families/families.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/model/symmetric.hpp"
#include "math/gamma_divergences.hpp"
#include "math/scalar.hpp"
#include "math/special.hpp"
#include "math/total_variation.hpp"
#include "relent/continuous.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void laplace_from_uniform(Index n, double* numbers) {
  const auto kernel = [](V u, Out z) HWY_ATTR {
    const V centred = u - 0.5;
    z = hn::CopySign(log_of_normal(mul_add(hn::Abs(centred), -2, 1)), centred);
  };
  transform(n, kernel, numbers, into(numbers));
}

void laplace_log_density(Index n, Unscaled points, double peak, double* out) {
  const auto kernel = [=](V x, Out result) HWY_ATTR {
    result = peak - hn::Abs((x - points.origin) * points.inverse_scale);
  };
  transform(n, kernel, points.x, into(out));
}

void laplace_slope(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out slope)
                          HWY_ATTR { slope = select(z > 0, -1, select(z < 0, 1, 0)); };
  transform(n, kernel, standard, into(out));
}

void laplace_cdf(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out cdf) HWY_ATTR {
    const V tail = 0.5 * exp(-hn::Abs(z));
    cdf = select(z > 0, 1 - tail, tail);
  };
  transform(n, kernel, standard, into(out));
}

void laplace_quantile(Index n, const double* probabilities, double* out) {
  const auto kernel = [](V p, Out z)
                          HWY_ATTR { z = hn::CopySign(log(2 * hn::Min(p, 1 - p)), p - 0.5); };
  transform(n, kernel, probabilities, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(laplace_from_uniform);
HWY_EXPORT(laplace_log_density);
HWY_EXPORT(laplace_slope);
HWY_EXPORT(laplace_cdf);
HWY_EXPORT(laplace_quantile);

/// 1 less the mean of e^-t from 0 to x.
Wide mean_fall(Wide x) {
  if (x < epsilon) {
    return x / 2;
  }
  return x < 1 ? expm1mx(-static_cast<double>(x)) / x : 1 + std::expm1(-x) / x;
}

/// log((u e^-v - v e^-u) / (u - v)) for u + v >= 0, as two terms that do not cancel.
Wide log_shift_factor(Wide u, Wide v) {
  const Wide least = std::min(u, v);
  const Wide spread = std::abs(u - v);
  const Wide fall = mean_fall(spread);
  const Wide rise = least * (spread < 1 ? 1 - fall : -std::expm1(-spread) / spread);
  return rise > 1 ? std::log1p(rise) - least
                  : log_one_plus_less(static_cast<double>(rise)) - least * fall;
}

FitRules::Found estimate_laplace(const FitSample& data, FitValues& values) {
  fill(values.scale, data.distances_from(fill(values.loc, data.quantile(0.5))).mean());
  return FitRules::Found::maximum;
}

class LaplaceModel final : public SymmetricFamily {
 public:
  LaplaceModel(double loc, double scale) : SymmetricFamily(laplace_family(), {loc, scale}) {}

  [[nodiscard]] std::vector<double> kinks() const override { return {frame().origin()}; }

  // Each is its value for two exponentials of these scales, and a term for the shift.
  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const auto* other = dynamic_cast<const LaplaceModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    const Change scale{frame().scale(), other->frame().scale()};
    const Wide shift = distance_to(*other);
    return static_cast<double>(gamma_kl({1, 1}, scale) +
                               shift / scale.to * mean_fall(shift / scale.from));
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const auto* other = dynamic_cast<const LaplaceModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    const Change scale{frame().scale(), other->frame().scale()};
    const double unshifted = gamma_log_affinity({1, 1}, scale, alpha);
    if (unshifted == infinity) {
      return infinity;
    }
    const Wide shift = distance_to(*other);
    return static_cast<double>(unshifted + log_shift_factor(alpha * shift / scale.from,
                                                            (1.0L - alpha) * shift / scale.to));
  }

  [[nodiscard]] std::optional<double> total_variation(const Model& q) const override {
    const auto* other = dynamic_cast<const LaplaceModel*>(&q);
    if (other == nullptr) {
      return std::nullopt;
    }
    return laplace_total_variation(Wide{other->frame().origin()} - frame().origin(),
                                   {frame().scale(), other->frame().scale()});
  }

 private:
  [[nodiscard]] Wide distance_to(const LaplaceModel& q) const {
    return std::abs(Wide{frame().origin()} - q.frame().origin());
  }

  [[nodiscard]] std::optional<Decay> end_decay(Tail /*end*/) const override {
    return Decay{{.coefficient = -1.0L / frame().scale(), .power = 1}};
  }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.uniform(z);
    HWY_DYNAMIC_DISPATCH(laplace_from_uniform)(std::ssize(z), z.data());
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    const double peak = -log_two - frame().log_scale();
    HWY_DYNAMIC_DISPATCH(laplace_log_density)(n, frame().defer_measure(points, n, out), peak, out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    frame().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(laplace_slope)(n, out, out);
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    HWY_DYNAMIC_DISPATCH(laplace_cdf)(n, z, out);
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    HWY_DYNAMIC_DISPATCH(laplace_quantile)(n, probabilities, z);
  }

  [[nodiscard]] Moments standard_moments() const override { return {0, 2, 0, 3}; }
  [[nodiscard]] double standard_entropy() const override { return 1 + log_two; }

  [[nodiscard]] FitRules fit_rules() const override { return {.estimate = estimate_laplace}; }
};

}  // namespace

const Family& laplace_family() {
  static const Family family{
      .name = "laplace", .parameters = shapes_loc_scale(), .make = make_from_numbers<Laplace, 2>};
  return family;
}

}  // namespace detail::inline families

Laplace::Laplace(double loc, double scale)
    : Handle(std::make_shared<const detail::LaplaceModel>(loc, scale)) {}

}  // namespace relent
#endif
