#include "nn/losses/mc_kernels.hpp"

#include <cmath>

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline losses {

void log_sigma_each_kernel(Index n, const double* rhos, double* log_sigma, double* derivative) {
  // Below this, sigma is e^rho to the last digit.
  constexpr double linear = -40;
  const auto kernel = [](V rho, Out log_out, Out derivative_out) HWY_ATTR {
    const V sigma = softplus(select(rho < linear, linear, rho));
    log_out = select(rho < linear, rho, log(sigma));
    derivative_out = -expm1(-sigma) / sigma;
  };
  transform(n, kernel, rhos, into(log_sigma), into(derivative));
}

void affine_each_kernel(Index n, const double* x, const double* from, const double* scale,
                        const double* to, double* out) {
  const auto kernel = [](V point, V start, V factor, V end, Out result)
                          HWY_ATTR { result = mul_add(point - start, factor, end); };
  transform(n, kernel, x, from, scale, to, into(out));
}

void kl_terms_kernel(Index n, const LogDensities& logs, double share, double* value) {
  const auto kernel = [=](V own, V other, V log_scale, V sum, Out result)
                          HWY_ATTR { result = mul_add((own - other) - log_scale, share, sum); };
  transform(n, kernel, logs.own, logs.other, logs.log_scale, value, into(value));
}

void js_terms_kernel(Index n, const LogDensities& logs, JsMixture sides, double share,
                     double* value, double* weight) {
  const double a = sides.weight_of_x;
  const double c = sides.weight_of_y;
  const double log_a = std::log(a);
  const double log_c = std::log(c);
  const double sign = sides.drawn_from_x ? -1 : 1;
  const double value_share = share * (sides.drawn_from_x ? c : a);
  // Two passes, since each is one long chain of dependent operations.
  const auto lesser_kernel = [](V own, V other, V log_scale, Out result)
                                 HWY_ATTR { result = exp(-hn::Abs((own - other) - log_scale)); };
  transform(n, lesser_kernel, logs.own, logs.other, logs.log_scale, into(weight));
  const auto kernel = [=](V own, V other, V log_scale, V lesser, V sum, Out value_out,
                          Out weight_out) HWY_ATTR {
    const V log_ratio = (own - other) - log_scale;
    const V log_y_over_x = sign * log_ratio;
    const Mask x_larger = log_y_over_x < 0;
    const V x = select(x_larger, 1, lesser);
    const V y = select(x_larger, lesser, 1);
    const V excess = log1p(lesser * select(x_larger, c / a, a / c));
    const V log_mixture = select(x_larger, log_a, log_c) + excess;
    value_out = mul_add(select(log_ratio < 0, log_ratio, 0) - log_mixture, value_share, sum);

    const V log_term = select(x_larger, excess, log_y_over_x + (log_mixture - log_a));
    const V mixture = mul_add(x, a, c * y);
    const V derivative_times_mixture = mul_add(-c * log_term, mixture, (c - a) * y);
    weight_out = select(x > 0, share * x * (derivative_times_mixture / (mixture * (x + y))), 0);
  };
  transform(n, kernel, logs.own, logs.other, logs.log_scale, weight, value, into(value),
            into(weight));
}

/// e^log_factor log(1 + e^x), where the factor overflows only if x is far below 0.
HWY_INLINE V scaled_softplus(V x, V log_factor) {
  const Mask exponential = x < -40;
  return exp(log_factor + select(exponential, x, 0)) * select(exponential, 1, softplus(x));
}

void js_integrand_kernel(Index n, double log_x, const double* log_ys, JsMixture sides,
                         double* out) {
  const double log_odds = std::log(sides.weight_of_y / sides.weight_of_x);
  const auto kernel = [=](V log_y, Out result) HWY_ATTR {
    const V log_v = (log_y - log_x) + log_odds;
    const V sum = sides.weight_of_y * scaled_softplus(log_v, splat(log_x)) +
                  sides.weight_of_x * scaled_softplus(-log_v, log_y);
    result = select(log_y > -infinity, -sum, 0);
  };
  transform(n, kernel, log_ys, into(out));
}

void scores_kernel(Index n, const double* weights, const double* slopes, const double* points,
                   const double* pivots, double* location, double* scale) {
  const auto kernel = [](V weight, V slope, V x, V pivot, V location_sum, V scale_sum,
                         Out location_out, Out scale_out) HWY_ATTR {
    const Mask idle = equal(weight, 0);
    const V weighted_slope = weight * slope;
    location_out = location_sum + select(idle, 0, weighted_slope);
    scale_out = scale_sum + select(idle, 0, mul_add(weighted_slope, x - pivot, weight));
  };
  transform(n, kernel, weights, slopes, points, pivots, location, scale, into(location),
            into(scale));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline losses
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline losses {

HWY_EXPORT(log_sigma_each_kernel);
HWY_EXPORT(affine_each_kernel);
HWY_EXPORT(kl_terms_kernel);
HWY_EXPORT(js_terms_kernel);
HWY_EXPORT(js_integrand_kernel);
HWY_EXPORT(scores_kernel);

void log_sigma_each(Index n, const double* rho, double* log_sigma, double* derivative) {
  HWY_DYNAMIC_DISPATCH(log_sigma_each_kernel)(n, rho, log_sigma, derivative);
}

void affine_each(Index n, const double* x, const double* from, const double* scale,
                 const double* to, double* out) {
  HWY_DYNAMIC_DISPATCH(affine_each_kernel)(n, x, from, scale, to, out);
}

void add_kl_terms(Index n, const LogDensities& logs, double share, double* value) {
  HWY_DYNAMIC_DISPATCH(kl_terms_kernel)(n, logs, share, value);
}

void add_js_terms(Index n, const LogDensities& logs, JsMixture sides, double share, double* value,
                  double* weight) {
  HWY_DYNAMIC_DISPATCH(js_terms_kernel)(n, logs, sides, share, value, weight);
}

void js_integrand_each(Index n, double log_x, const double* log_ys, JsMixture sides, double* out) {
  HWY_DYNAMIC_DISPATCH(js_integrand_kernel)(n, log_x, log_ys, sides, out);
}

void add_scores(Index n, const double* weight, const double* slope, const double* x,
                const double* pivot, double* location, double* scale) {
  HWY_DYNAMIC_DISPATCH(scores_kernel)(n, weight, slope, x, pivot, location, scale);
}

}  // namespace relent::detail::inline losses
#endif
