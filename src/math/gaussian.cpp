#include "math/gaussian.hpp"

#include <cmath>

#include "math/scalar.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "math/gaussian.cpp"
#include <hwy/foreach_target.h>

#include "math/gaussian-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

GaussianTerms<Wide> wide_terms(const GaussianPair<const double*>& pairs, Index i, double alpha) {
  const Wide gap = Wide{pairs.p_mu[i]} - pairs.q_mu[i];
  const Wide p = pairs.p_sigma[i];
  const Wide q = pairs.q_sigma[i];
  if (!std::isfinite(gap + p + q) || p <= 0 || q <= 0) {
    return {not_a_number, not_a_number, not_a_number, not_a_number};
  }
  return gaussian_terms(gap, deviation(p), deviation(q), alpha);
}

void geometric_js_kernel(Index n, const GaussianPair<const double*>& pairs, double alpha,
                         double* out) {
  Leftovers leftovers;
  const auto kernel = [=, &leftovers](V p_mu, V p, V q_mu, V q, Out result) HWY_ATTR {
    const V gap = p_mu - q_mu;
    result = leftovers.unless(is_plain(gap, p, q),
                              gaussian_terms(gap, deviation(p), deviation(q), alpha).value);
  };
  transform(n, kernel, pairs.p_mu, pairs.p_sigma, pairs.q_mu, pairs.q_sigma, into(out));
  leftovers.for_each(n, out, [&](Index i) HWY_ATTR {
    out[i] = static_cast<double>(wide_terms(pairs, i, alpha).value);
  });
}

template <class N>
HWY_INLINE GaussianPair<N> partials(const GaussianTerms<N>& terms, const Deviation<N>& p,
                                    const Deviation<N>& q, N upstream) {
  const N by_p_mu = terms.by_p_mu * upstream;
  return {by_p_mu, terms.by_log_p_sigma * p.inverse * upstream, number<N>(0) - by_p_mu,
          terms.by_log_q_sigma * q.inverse * upstream};
}

void partials_kernel(Index n, const GaussianPair<const double*>& pairs, double alpha,
                     const double* upstream, const GaussianPair<double*>& out) {
  Leftovers leftovers;
  const auto kernel = [=, &leftovers](V p_mu, V p_sigma, V q_mu, V q_sigma, V factor, Out by_p_mu,
                                      Out by_p_sigma, Out by_q_mu, Out by_q_sigma) HWY_ATTR {
    const V gap = p_mu - q_mu;
    const Deviation<V> p = deviation(p_sigma);
    const Deviation<V> q = deviation(q_sigma);
    const GaussianPair<V> by = partials(gaussian_terms(gap, p, q, alpha), p, q, factor);
    by_p_mu = leftovers.unless(is_plain(gap, p_sigma, q_sigma), by.p_mu);
    by_p_sigma = by.p_sigma;
    by_q_mu = by.q_mu;
    by_q_sigma = by.q_sigma;
  };
  transform(n, kernel, pairs.p_mu, pairs.p_sigma, pairs.q_mu, pairs.q_sigma, upstream,
            into(out.p_mu), into(out.p_sigma), into(out.q_mu), into(out.q_sigma));
  leftovers.for_each(n, out.p_mu, [&](Index i) HWY_ATTR {
    const GaussianPair<Wide> by =
        partials<Wide>(wide_terms(pairs, i, alpha), deviation<Wide>(pairs.p_sigma[i]),
                       deviation<Wide>(pairs.q_sigma[i]), upstream[i]);
    out.p_mu[i] = static_cast<double>(by.p_mu);
    out.p_sigma[i] = static_cast<double>(by.p_sigma);
    out.q_mu[i] = static_cast<double>(by.q_mu);
    out.q_sigma[i] = static_cast<double>(by.q_sigma);
  });
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

HWY_EXPORT(geometric_js_kernel);
HWY_EXPORT(partials_kernel);

void gaussian_geometric_js_each(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                double* out) {
  HWY_DYNAMIC_DISPATCH(geometric_js_kernel)(n, pairs, alpha, out);
}

void gaussian_geometric_js_partials(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                    const double* upstream, const GaussianPair<double*>& out) {
  HWY_DYNAMIC_DISPATCH(partials_kernel)(n, pairs, alpha, upstream, out);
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
