#include "math/gaussian.hpp"

#include <cmath>

#include "math/scalar.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/gaussian.cpp"
#include <hwy/foreach_target.h>

#include "math/gaussian-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

void geometric_js_kernel(Index n, const GaussianPair<const double*>& pairs, double alpha,
                         double* out) {
  const auto kernel = [=](V p_mu, V p_sigma, V q_mu, V q_sigma, Out result) HWY_ATTR {
    const Mask valid = hn::And(hn::And(hn::Abs(p_mu) < infinity, hn::Abs(q_mu) < infinity),
                               hn::And(hn::And(p_sigma > 0, p_sigma < infinity),
                                       hn::And(q_sigma > 0, q_sigma < infinity)));
    const V value = alpha == 0   ? gaussian_kl({p_mu, p_sigma, q_mu, q_sigma})
                    : alpha == 1 ? gaussian_kl({q_mu, q_sigma, p_mu, p_sigma})
                                 : gaussian_geometric_js({p_mu, p_sigma, q_mu, q_sigma}, alpha);
    result = select(valid, value, not_a_number);
  };
  transform(n, kernel, pairs.p_mu, pairs.p_sigma, pairs.q_mu, pairs.q_sigma, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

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

}  // namespace relent::detail
#endif
