// Closed forms between symmetric families on the whole line.
#include <algorithm>
#include <cmath>

#include "distributions/closed_forms/formulas.hpp"
#include "math/constants.hpp"
#include "math/gaussian.hpp"
#include "math/special/functions.hpp"
#include "math/special/gamma_divergences.hpp"
#include "math/special/total_variation.hpp"

namespace relent::detail::inline closed_forms {
namespace {

GaussianPair<double> gaussian_pair(const Model& p, const Model& q) {
  return {loc_of(p), scale_of(p), loc_of(q), scale_of(q)};
}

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
  return rise > 1 ? std::log1p(rise) - least : log1pmx(static_cast<double>(rise)) - least * fall;
}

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
Wide logistic_shift_kl(Wide h) {
  return 2 * (h < 1 ? weighted_sinh_series(h, [](int k) { return 2 * k; }) : h / std::tanh(h) - 1);
}

/// log(sinh(b h) / (b sinh h)), with b = |2 alpha - 1|.
Wide logistic_shift_log_affinity(Wide h, Wide alpha) {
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

/// The log of Legendre's function of degree -1/2 at 1 + 2 x. That function is one over the
/// arithmetic-geometric mean of 1 and √(1 + x).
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

/// The log of Legendre's polynomial at 1 + 2 x: the sum of C(n, k) C(n + k, k) x^k, by Horner's
/// rule in logarithms.
Wide log_legendre_polynomial(int n, Wide x) {
  Wide log_sum = 0;
  for (int k = n; k > 0; --k) {
    const Wide log_rest = log_sum + std::log(x * (n + k) * (n - k + 1) / k / k);
    log_sum = std::max(log_rest, 0.0L) + std::log1p(std::exp(-std::abs(log_rest)));
  }
  return log_sum;
}

/// ((loc_q - loc_p)^2 + (scale_q - scale_p)^2) / (4 scale_p scale_q), on which every divergence
/// between two Cauchys depends.
Wide cauchy_separation(const Model& p, const Model& q) {
  const Wide shift = loc_shift(p, q);
  const Change scale = scale_change(p, q);
  return (shift * shift + scale.step * scale.step) / (4 * scale.from * scale.to);
}

}  // namespace

std::optional<double> kl_normal(const Model& p, const Model& q) {
  return gaussian_kl(gaussian_pair(p, q));
}

std::optional<double> log_affinity_normal(const Model& p, const Model& q, double alpha) {
  return gaussian_log_affinity(gaussian_pair(p, q), alpha);
}

std::optional<double> tv_normal(const Model& p, const Model& q) {
  return normal_total_variation(loc_shift(p, q), scale_change(p, q));
}

// KL and the log affinity are those for two exponentials of these scales, and a term for the shift.
std::optional<double> kl_laplace(const Model& p, const Model& q) {
  const Change scale = scale_change(p, q);
  const Wide shift = std::abs(loc_shift(p, q));
  return static_cast<double>(gamma_kl({1, 1}, scale) +
                             shift / scale.to * mean_fall(shift / scale.from));
}

std::optional<double> log_affinity_laplace(const Model& p, const Model& q, double alpha) {
  const Change scale = scale_change(p, q);
  const double unshifted = gamma_log_affinity({1, 1}, scale, alpha);
  if (unshifted == infinity) {
    return infinity;
  }
  const Wide shift = std::abs(loc_shift(p, q));
  return static_cast<double>(
      unshifted + log_shift_factor(alpha * shift / scale.from, (1.0L - alpha) * shift / scale.to));
}

std::optional<double> tv_laplace(const Model& p, const Model& q) {
  return laplace_total_variation(loc_shift(p, q), scale_change(p, q));
}

std::optional<double> kl_logistic(const Model& p, const Model& q) {
  return static_cast<double>(logistic_shift_kl(std::abs(loc_shift(p, q)) / scale_of(p) / 2));
}

std::optional<double> log_affinity_logistic(const Model& p, const Model& q, double alpha) {
  return static_cast<double>(
      logistic_shift_log_affinity(std::abs(loc_shift(p, q)) / scale_of(p) / 2, alpha));
}

// Chyzak and Nielsen (2019).
std::optional<double> kl_cauchy(const Model& p, const Model& q) {
  return static_cast<double>(std::log1p(cauchy_separation(p, q)));
}

// The affinity is Legendre's function of degree alpha - 1 at 1 + 2 x, where x is the separation.
std::optional<double> log_affinity_cauchy(const Model& p, const Model& q, double alpha) {
  constexpr double greatest_whole_alpha = 1000;
  const bool is_polynomial = alpha == std::floor(alpha) && alpha <= greatest_whole_alpha;
  if (!(is_polynomial || alpha == 0.5)) {
    return std::nullopt;
  }
  const Wide x = cauchy_separation(p, q);
  return static_cast<double>(is_polynomial ? log_legendre_polynomial(static_cast<int>(alpha) - 1, x)
                                           : log_legendre_half(x));
}

std::optional<double> tv_cauchy(const Model& p, const Model& q) {
  return static_cast<double>(2 * std::atan(std::sqrt(cauchy_separation(p, q))) / pi);
}

}  // namespace relent::detail::inline closed_forms
