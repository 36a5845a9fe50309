// The logistic distribution. Draws are by inversion, and the cdf and the quantile are within a few
// ulps of their values at the rounded z.
#include <algorithm>
#include <cmath>
#include <memory>

#include "distributions/families/families.hpp"
#include "distributions/fit/fit_rules.hpp"
#include "distributions/model/symmetric.hpp"
#include "math/convex_gaps.hpp"
#include "relent/continuous.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline families {

void logistic_from_uniform(Index n, double* numbers) {
  const auto kernel = [](V u, Out z) HWY_ATTR { z = log_of_normal(u / (1 - u)); };
  transform(n, kernel, numbers, into(numbers));
}

void logistic_log_density(Index n, const double* standard, double log_scale, double* out) {
  const auto kernel = [=](V z, Out result) HWY_ATTR {
    const V size = hn::Abs(z);
    // Past 40 the exponential is lost beside 1, and the bound keeps it on its fast path.
    const V sum = 1 + exp(-hn::Min(size, splat(40)));
    result = mul_add(log_of_normal(sum), -2, -log_scale - size);
  };
  transform(n, kernel, standard, into(out));
}

/// -tanh(z / 2)
void logistic_slope(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out slope) HWY_ATTR {
    const V fall = expm1(-hn::Abs(z));
    slope = hn::CopySign(fall / (2 + fall), -z);
  };
  transform(n, kernel, standard, into(out));
}

void logistic_cdf(Index n, const double* standard, double* out) {
  const auto kernel = [](V z, Out cdf) HWY_ATTR {
    const V odds = exp(-hn::Abs(z));
    cdf = select(z > 0, 1, odds) / (1 + odds);
  };
  transform(n, kernel, standard, into(out));
}

void logistic_quantile(Index n, const double* probabilities, double* out) {
  const auto kernel = [](V p, Out z) HWY_ATTR {
    const V tail = hn::Min(p, 1 - p);
    // log1p keeps the digits near the median, but its argument overflows for a subnormal tail.
    V size = log1p(mul_add(tail, -2, 1) / tail);
    const Mask far = tail < smallest_normal;
    if (HWY_UNLIKELY(any(far))) {
      size = select(far, -log(tail), size);
    }
    z = hn::CopySign(size, p - 0.5);
  };
  transform(n, kernel, probabilities, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline families
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent {
namespace detail::inline families {
namespace {

HWY_EXPORT(logistic_from_uniform);
HWY_EXPORT(logistic_log_density);
HWY_EXPORT(logistic_slope);
HWY_EXPORT(logistic_cdf);
HWY_EXPORT(logistic_quantile);

/// The sum over k >= 1 of weight(k) h^2k / (2k + 1)!, over sinh(h) / h. It is for terms that fall
/// as fast as at h = 1.
template <class Weight>
Wide weighted_sinh_series(Wide h, const Weight& weight) {
  Wide term = 1;
  Wide plain = 1;
  Wide weighted = 0;
  for (int k = 1; k <= 11; ++k) {
    term *= h * h / (2 * k * (2 * k + 1));
    plain += term;
    weighted += weight(k) * term;
  }
  return weighted / plain;
}

/// 2 (h coth h - 1), for centres that are 2 h scales apart.
Wide shifted_kl(Wide h) {
  return 2 * (h < 1 ? weighted_sinh_series(h, [](int k) { return 2 * k; }) : h / std::tanh(h) - 1);
}

/// log(sinh(b h) / (b sinh h)), with b = |2 alpha - 1|.
Wide shifted_log_affinity(Wide h, Wide alpha) {
  const Wide excess = alpha < 0.5L ? -2 * alpha : 2 * (alpha - 1);
  const Wide b = 1 + excess;
  if (std::max(h, b * h) < 1) {
    const Wide log_b = std::log1p(excess);
    return std::log1p(weighted_sinh_series(h, [=](int k) { return std::expm1(2 * k * log_b); }));
  }
  const auto rise = [=](Wide rate) { return -std::expm1(-2 * rate * h); };
  if (std::abs(excess) < 0.5L) {
    const Wide gain = std::exp(-2 * std::min(b, 1.0L) * h) * rise(std::abs(excess)) / rise(1);
    return excess * h - std::log1p(excess) + std::log1p(std::copysign(gain, excess));
  }
  return excess * h + std::log((b == 0 ? 2 * h : rise(b) / b) / rise(1));
}

/// The mean distance follows an outlier as the maximum does, which quartiles would not.
FitRules::Found estimate_logistic(const FitSample& data, FitValues& values) {
  const double loc = fill(values.loc, data.quantile(0.5));
  fill(values.scale, data.distances_from(loc).mean() / (2 * log_two));
  return FitRules::Found::start;
}

class LogisticModel final : public SymmetricFamily {
 public:
  LogisticModel(double loc, double scale) : SymmetricFamily(logistic_family(), {loc, scale}) {}

  [[nodiscard]] std::optional<double> kl_to(const Model& q) const override {
    const std::optional<Wide> h = half_shift(q);
    return h ? std::optional(static_cast<double>(shifted_kl(*h))) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> log_affinity(const Model& q, double alpha) const override {
    const std::optional<Wide> h = half_shift(q);
    return h ? std::optional(static_cast<double>(shifted_log_affinity(*h, alpha))) : std::nullopt;
  }

 private:
  /// In scales, if `q` is a logistic of the same scale. No closed form is known for others.
  [[nodiscard]] std::optional<Wide> half_shift(const Model& q) const {
    const auto* other = dynamic_cast<const LogisticModel*>(&q);
    if (other == nullptr || other->frame().scale() != frame().scale()) {
      return std::nullopt;
    }
    return std::abs(Wide{frame().origin()} - other->frame().origin()) / frame().scale() / 2;
  }

  [[nodiscard]] std::optional<Decay> end_decay(Tail /*end*/) const override {
    return Decay{{.coefficient = -1.0L / frame().scale(), .power = 1}};
  }

  void standard_draws(RandomStream& stream, std::span<double> z) const override {
    stream.uniform(z);
    HWY_DYNAMIC_DISPATCH(logistic_from_uniform)(std::ssize(z), z.data());
  }

  void log_density_batch(const Column& points, Index n, double* out) const override {
    frame().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(logistic_log_density)(n, out, frame().log_scale(), out);
  }

  void standard_slope(const Column& points, Index n, double* out) const override {
    frame().measure(points, n, out);
    HWY_DYNAMIC_DISPATCH(logistic_slope)(n, out, out);
  }

  void standard_cdf(Index n, const double* z, double* out) const override {
    HWY_DYNAMIC_DISPATCH(logistic_cdf)(n, z, out);
  }

  void standard_quantile(Index n, const double* probabilities, double* z) const override {
    HWY_DYNAMIC_DISPATCH(logistic_quantile)(n, probabilities, z);
  }

  [[nodiscard]] Moments standard_moments() const override { return {0, pi * pi / 3, 0, 1.2}; }
  [[nodiscard]] double standard_entropy() const override { return 2; }

  [[nodiscard]] FitRules fit_rules() const override { return {.estimate = estimate_logistic}; }
};

}  // namespace

const Family& logistic_family() {
  static const Family family{
      .name = "logistic", .parameters = shapes_loc_scale(), .make = make_from_numbers<Logistic, 2>};
  return family;
}

}  // namespace detail::inline families

Logistic::Logistic(double loc, double scale)
    : Handle(std::make_shared<const detail::LogisticModel>(loc, scale)) {}

}  // namespace relent
#endif
