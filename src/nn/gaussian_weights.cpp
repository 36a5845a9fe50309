#include "nn/gaussian_weights.hpp"

#include <algorithm>
#include <cmath>

#include "math/arrays.hpp"
#include "math/batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/gaussian_weights.cpp"
#include <hwy/foreach_target.h>

#include "math/gaussian-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE {

template <class N>
struct WeightTerms {
  N value;
  N by_mu;
  N by_rho;
};

/// sigma = log(1 + e^rho), and the derivative of log sigma.
template <class N>
struct Spread {
  N sigma;
  N log_slope;
};

/// Right wherever sigma is plain, and sigma is not plain wherever it is wrong.
HWY_INLINE Spread<V> spread_of(V rho) {
  const V small = exp(-hn::Min(hn::Abs(rho), splat(100)));
  const V sigma = select(rho < 0, 0, rho) + elementary::log_of(elementary::split_one_plus(small));
  return {sigma, select(rho < 0, small, 1) / mul_add(small, sigma, sigma)};
}

template <class N>
HWY_INLINE WeightTerms<N> weight_terms(N gap, const Spread<N>& spread, const Deviation<N>& prior,
                                       double alpha) {
  const GaussianTerms<N> terms = gaussian_terms(gap, deviation(spread.sigma), prior, alpha);
  return {terms.value, terms.by_p_mu, terms.by_log_p_sigma * spread.log_slope};
}

WeightTerms<Wide> wide_weight_terms(const WeightDivergence& divergence, double mu, double rho) {
  // Below this, log sigma is rho, KL is linear in it, and any other alpha overflows a double.
  constexpr double lowest_rho = -2500;
  const Wide bounded = std::max(rho, lowest_rho);
  const Wide small = std::exp(-std::abs(bounded));
  const Wide sigma = std::max<Wide>(bounded, 0) + std::log1p(small);
  WeightTerms<Wide> terms = weight_terms<Wide>(
      Wide{mu} - divergence.prior_mu, {sigma, (rho < 0 ? small : 1) / ((1 + small) * sigma)},
      deviation<Wide>(divergence.prior_sigma), divergence.alpha);
  terms.value += bounded - rho;
  return terms;
}

void weight_values(const WeightDivergence& divergence, Index n, const double* mu, const double* rho,
                   double* out) {
  Leftovers leftovers;
  const Deviation<V> prior = deviation(splat(divergence.prior_sigma));
  const auto kernel = [=, &leftovers](V mus, V rhos, Out result) HWY_ATTR {
    const V gap = mus - divergence.prior_mu;
    const Spread<V> spread = spread_of(rhos);
    result = leftovers.unless(is_plain(gap, spread.sigma, prior.sigma),
                              weight_terms(gap, spread, prior, divergence.alpha).value);
  };
  transform(n, kernel, mu, rho, into(out));
  leftovers.for_each(n, out, [&](Index i) HWY_ATTR {
    out[i] = static_cast<double>(wide_weight_terms(divergence, mu[i], rho[i]).value);
  });
}

void weight_gradients(const WeightDivergence& divergence, double upstream, Index n,
                      const double* mu, const double* rho, double* by_mu, double* by_rho) {
  Leftovers leftovers;
  const Deviation<V> prior = deviation(splat(divergence.prior_sigma));
  const auto kernel = [=, &leftovers](V mus, V rhos, Out by_mus, Out by_rhos) HWY_ATTR {
    const V gap = mus - divergence.prior_mu;
    const Spread<V> spread = spread_of(rhos);
    const WeightTerms<V> terms = weight_terms(gap, spread, prior, divergence.alpha);
    by_mus = leftovers.unless(is_plain(gap, spread.sigma, prior.sigma), terms.by_mu * upstream);
    by_rhos = terms.by_rho * upstream;
  };
  transform(n, kernel, mu, rho, into(by_mu), into(by_rho));
  leftovers.for_each(n, by_mu, [&](Index i) HWY_ATTR {
    const WeightTerms<Wide> terms = wide_weight_terms(divergence, mu[i], rho[i]);
    by_mu[i] = static_cast<double>(terms.by_mu * upstream);
    by_rho[i] = static_cast<double>(terms.by_rho * upstream);
  });
}

}  // namespace relent::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail {

HWY_EXPORT(weight_values);
HWY_EXPORT(weight_gradients);

namespace {

const double* widened(Index n, const float* values, Batch& room) {
  std::copy_n(values, n, +room);
  return room;
}

}  // namespace

double sum_over_weights(const WeightDivergence& divergence, Index n, const double* mu,
                        const double* rho) {
  double sum = 0;
  for_each_piece(n, batch_size, [&](Index start, Index count) {
    Batch values;
    HWY_DYNAMIC_DISPATCH(weight_values)(divergence, count, mu + start, rho + start, values);
    sum += weighted_sum(count, values, 1);
  });
  return sum;
}

double sum_over_weights(const WeightDivergence& divergence, Index n, const float* mu,
                        const float* rho) {
  double sum = 0;
  for_each_piece(n, batch_size, [&](Index start, Index count) {
    Batch mus;
    Batch rhos;
    sum += sum_over_weights(divergence, count, widened(count, mu + start, mus),
                            widened(count, rho + start, rhos));
  });
  return sum;
}

void gradient_in_weights(const WeightDivergence& divergence, double upstream, Index n,
                         const double* mu, const double* rho, double* by_mu, double* by_rho) {
  HWY_DYNAMIC_DISPATCH(weight_gradients)(divergence, upstream, n, mu, rho, by_mu, by_rho);
}

void gradient_in_weights(const WeightDivergence& divergence, double upstream, Index n,
                         const float* mu, const float* rho, float* by_mu, float* by_rho) {
  for_each_piece(n, batch_size, [&](Index start, Index count) {
    Batch mus;
    Batch rhos;
    Batch by_mus;
    Batch by_rhos;
    gradient_in_weights(divergence, upstream, count, widened(count, mu + start, mus),
                        widened(count, rho + start, rhos), by_mus, by_rhos);
    const auto narrow = [](double x) { return static_cast<float>(x); };
    std::transform(+by_mus, by_mus + count, by_mu + start, narrow);
    std::transform(+by_rhos, by_rhos + count, by_rho + start, narrow);
  });
}

}  // namespace relent::detail
#endif
