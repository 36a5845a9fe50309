#include "math/gaussian.hpp"

#include <algorithm>
#include <cmath>

#include "math/scalar.hpp"

#include <hwy/foreach_target.h>

#include "math/gaussian-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

void geometric_js_kernel(Index n, const GaussianPair<const double*>& pairs, double alpha,
                         double* out) {
  const FallbackLanes fallback = values_in_lanes(n, pairs, alpha, out);
  fallback.for_each(n, out, [&](Index i) HWY_ATTR {
    out[i] = static_cast<double>(wide_terms(pairs, i, alpha).value);
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline math {

HWY_EXPORT(geometric_js_kernel);

void gaussian_geometric_js_each(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                double* out) {
  HWY_DYNAMIC_DISPATCH(geometric_js_kernel)(n, pairs, alpha, out);
}

double gaussian_kl(const GaussianPair<double>& pair) {
  double kl = 0;
  gaussian_geometric_js_each(1, {&pair.p_mu, &pair.p_sigma, &pair.q_mu, &pair.q_sigma}, 0, &kl);
  return kl;
}

// Gil, Alajaji and Linder (2013), with the blended variance a q_sigma^2 + (1 - a) p_sigma^2.
double gaussian_log_affinity(const GaussianPair<double>& pair, double alpha) {
  const double gap = jensen_gap(alpha, 2 * log_of_ratio(pair.q_sigma, pair.p_sigma));
  const double unit = std::max(pair.p_sigma, pair.q_sigma);
  const double blend =
      alpha * square(pair.q_sigma / unit) + (1 - alpha) * square(pair.p_sigma / unit);
  if (blend <= 0 || gap == -infinity) {
    return infinity;
  }
  const double half_shift = (0.5 * pair.p_mu - 0.5 * pair.q_mu) / unit;
  return -0.5 * gap - 2 * alpha * (1 - alpha) / blend * half_shift * half_shift;
}

}  // namespace relent::detail::inline math
#endif
