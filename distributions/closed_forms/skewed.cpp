// Closed forms between skewed families, most of which start at loc.
#include <cmath>
#include <numbers>

#include "distributions/closed_forms/formulas.hpp"
#include "distributions/families/gamma.hpp"
#include "distributions/families/powered_gamma.hpp"
#include "math/gaussian.hpp"
#include "math/special/functions.hpp"
#include "math/special/gamma_divergences.hpp"
#include "math/special/log_gamma_series.hpp"
#include "math/special/total_variation.hpp"

namespace relent::detail::inline closed_forms {
namespace {

/// Two gamma distributions, each of which may be given as a chi-square or an exponential.
struct GammaPair {
  Change shape;
  Change scale;
  /// How far p starts above q.
  Wide delay = 0;
};

std::optional<GammaPair> gamma_pair(const Model& p, const Model& q) {
  const GammaParameters from = gamma_parameters(p);
  const GammaParameters to = gamma_parameters(q);
  const GammaPair pair{{from.shape, to.shape}, {from.scale, to.scale}, loc_shift(q, p)};
  // Only an exponential may start first, since from any later point it is itself, with less mass.
  const Wide earlier_shape = pair.delay > 0 ? to.shape : from.shape;
  return pair.delay == 0 || earlier_shape == 1 ? std::optional(pair) : std::nullopt;
}

/// The log of the ratio of the rates of the gamma variables of two Levys, Maxwells or Rayleighs.
double powered_gamma_log_rate(const Model& p, const Model& q) {
  return static_cast<const PoweredGammaFamily&>(p).exponent() * log_scale_ratio(p, q);
}

/// The normal distributions of the logarithms of two lognormals with the same loc.
GaussianPair<double> lognormal_pair(const Model& p, const Model& q) {
  return {log_scale_ratio(p, q), shape_of(p), 0, shape_of(q)};
}

/// The log of a Weibull q's cumulative hazard at the point where p's is 1.
double weibull_log_rate(const Model& p, const Model& q) {
  return shape_of(q) * log_scale_ratio(p, q);
}

/// The mean of an inverse Gaussian, measured from loc.
Wide inverse_gauss_mean(const Model& model) { return Wide{shape_of(model)} * scale_of(model); }

/// An inverse Gaussian p's mean less q's, with what their products round off.
Wide inverse_gauss_mean_difference(const Model& p, const Model& q) {
  const auto rounding = [](const Model& model) {
    return std::fmal(shape_of(model), scale_of(model), -inverse_gauss_mean(model));
  };
  return (inverse_gauss_mean(p) - inverse_gauss_mean(q)) + (rounding(p) - rounding(q));
}

/// (loc_p - loc_q) / scale_q, which is finite even where the difference overflows.
double gumbel_shift(const Model& p, const Model& q) {
  return LocScale(q.family().name, loc_of(q), scale_of(q)).measure(exactly(loc_of(p))).z;
}

}  // namespace

std::optional<double> kl_gamma(const Model& p, const Model& q) {
  const std::optional<GammaPair> pair = gamma_pair(p, q);
  if (!pair) {
    return std::nullopt;
  }
  return pair->delay < 0 ? infinity
                         : static_cast<double>(gamma_kl(pair->shape, pair->scale) +
                                               pair->delay / pair->scale.to);
}

std::optional<double> log_affinity_gamma(const Model& p, const Model& q, double alpha) {
  const std::optional<GammaPair> pair = gamma_pair(p, q);
  if (!pair) {
    return std::nullopt;
  }
  if (pair->delay < 0 && alpha > 1) {
    return infinity;
  }
  const Wide rate = pair->delay < 0 ? alpha / pair->scale.from : (alpha - 1.0L) / pair->scale.to;
  return static_cast<double>(gamma_log_affinity(pair->shape, pair->scale, alpha) +
                             rate * pair->delay);
}

std::optional<double> tv_exponential(const Model& p, const Model& q) {
  return exponential_total_variation(loc_shift(p, q), scale_change(p, q));
}

std::optional<double> kl_powered_gamma(const Model& p, const Model& q) {
  const double shape = static_cast<const PoweredGammaFamily&>(p).shape();
  return shape * expm1mx(powered_gamma_log_rate(p, q));
}

std::optional<double> log_affinity_powered_gamma(const Model& p, const Model& q, double alpha) {
  const double shape = static_cast<const PoweredGammaFamily&>(p).shape();
  return -shape * jensen_gap(alpha, -powered_gamma_log_rate(p, q));
}

std::optional<double> kl_lognormal(const Model& p, const Model& q) {
  return gaussian_kl(lognormal_pair(p, q));
}

std::optional<double> log_affinity_lognormal(const Model& p, const Model& q, double alpha) {
  return gaussian_log_affinity(lognormal_pair(p, q), alpha);
}

std::optional<double> tv_lognormal(const Model& p, const Model& q) {
  const GaussianPair<double> logs = lognormal_pair(p, q);
  return normal_total_variation(logs.q_mu - logs.p_mu, {logs.p_sigma, logs.q_sigma});
}

std::optional<double> kl_weibull(const Model& p, const Model& q) {
  // With r the ratio of the shapes, and m the log of the mean of q's hazard, the divergence is
  // (e^m - 1 - m) + (log Γ(r) + γ (r - 1)), and neither part is negative.
  const double excess = (shape_of(q) - shape_of(p)) / shape_of(p);
  if (excess > 1e300) {
    return infinity;
  }
  const double log_r = log_of_ratio(shape_of(q), shape_of(p));
  const bool is_near = std::abs(excess) < series_radius;
  const double curve = is_near ? log_gamma_series(excess) : 0;
  const double log_factorial = is_near ? log_r + (curve - std::numbers::egamma * excess)
                                       : log_gamma_one_plus(shape_of(q) / shape_of(p));
  const double of_shapes = is_near ? curve : log_factorial - log_r + std::numbers::egamma * excess;
  return expm1mx(weibull_log_rate(p, q) + log_factorial) + of_shapes;
}

std::optional<double> log_affinity_weibull(const Model& p, const Model& q, double alpha) {
  if (shape_of(q) != shape_of(p) || std::isinf(alpha * weibull_log_rate(p, q))) {
    return std::nullopt;
  }
  return -jensen_gap(alpha, -weibull_log_rate(p, q));
}

std::optional<double> kl_pareto(const Model& p, const Model& q) {
  const double gap = log_scale_ratio(p, q);
  return gap < 0 ? infinity : expm1mx(log_of_ratio(shape_of(q), shape_of(p))) + shape_of(q) * gap;
}

std::optional<double> log_affinity_pareto(const Model& p, const Model& q, double alpha) {
  const double gap = log_scale_ratio(p, q);
  const double past_both_edges = -jensen_gap(alpha, log_of_ratio(shape_of(p), shape_of(q)));
  if (past_both_edges == infinity || (gap < 0 && alpha > 1)) {
    return infinity;
  }
  return past_both_edges +
         (gap < 0 ? alpha * shape_of(p) * gap : (alpha - 1) * (shape_of(q) * gap));
}

std::optional<double> kl_inverse_gauss(const Model& p, const Model& q) {
  const double log_ratio = log_of_ratio(scale_of(q), scale_of(p));
  const Wide shift = inverse_gauss_mean_difference(p, q);
  return (expm1mx(log_ratio) +
          static_cast<double>(shift * shift /
                              (inverse_gauss_mean(p) * inverse_gauss_mean(q) * shape_of(q)))) /
         2;
}

// The log density is linear in x and 1 / x, so p^alpha q^(1 - alpha) is of the family too.
std::optional<double> log_affinity_inverse_gauss(const Model& p, const Model& q, double alpha) {
  const auto blend = [alpha](Wide own, Wide others) {
    return alpha * own + (1.0L - alpha) * others;
  };
  const Wide rate =
      blend(1 / (inverse_gauss_mean(p) * shape_of(p)), 1 / (inverse_gauss_mean(q) * shape_of(q)));
  const Wide scale = blend(scale_of(p), scale_of(q));
  if (rate < 0 || scale <= 0) {
    return infinity;
  }
  const Wide linear = blend(1.0L / shape_of(p), 1.0L / shape_of(q));
  const Wide root = std::sqrt(rate * scale);
  const Wide shift = inverse_gauss_mean_difference(p, q);
  // root^2 - linear^2
  const Wide excess = alpha * (1.0L - alpha) * shift * shift /
                      (inverse_gauss_mean(p) * inverse_gauss_mean(q) * shape_of(p) * shape_of(q));
  return -jensen_gap(alpha, log_of_ratio(scale_of(p), scale_of(q))) / 2 -
         static_cast<double>(linear > 0 ? excess / (root + linear) : root - linear);
}

std::optional<double> kl_gumbel(const Model& p, const Model& q) {
  const double scale = scale_of(q);
  const double ratio = scale_of(p) / scale;
  const double log_ratio = log_of_ratio(scale_of(p), scale);
  const double excess = (scale_of(p) - scale) / scale;
  const double linear = std::numbers::egamma * excess;
  const double curve = std::abs(excess) < series_radius ? log_gamma_series(excess)
                       : ratio > 1e300                  ? infinity
                       : ratio < 0.5 ? log_gamma_one_plus(ratio) - log_ratio + linear
                                     : log_gamma_one_plus(excess) + linear;
  if (std::isinf(curve)) {
    return infinity;
  }
  const double exponent = (curve - linear + log_ratio) - gumbel_shift(p, q);
  return std::isinf(exponent) ? infinity : curve + expm1mx(exponent);
}

// Gumbel distributions of one scale are exponential ones in e^(-x / scale).
std::optional<double> log_affinity_gumbel(const Model& p, const Model& q, double alpha) {
  if (scale_of(q) != scale_of(p)) {
    return std::nullopt;
  }
  return -jensen_gap(alpha, gumbel_shift(p, q));
}

}  // namespace relent::detail::inline closed_forms
