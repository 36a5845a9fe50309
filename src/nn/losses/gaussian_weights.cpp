#include "nn/losses/gaussian_weights.hpp"

#include <algorithm>
#include <cmath>

#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/widen.hpp"

#include <hwy/foreach_target.h>

#include "math/gaussian-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline losses {

template <class N>
struct WeightTerms {
  N value;
  N grad_mu;
  N grad_rho;
};

/// sigma = log(1 + e^rho), and the derivative of log sigma.
template <class N>
struct Sigma {
  N sigma;
  N log_slope;
};

/// |rho| is capped. Past the cap, the result is lost in rounding or sigma fails `is_in_safe_range`.
HWY_INLINE V exp_minus_abs(V rho) { return exp(-hn::Min(hn::Abs(rho), splat(100))); }

HWY_INLINE F exp_minus_abs(F rho) {
  return float_elementary::exp_unchecked(-hn::Min(hn::Abs(rho), splat_float(20)));
}

HWY_INLINE V log1p_in_unit_range(V x) { return elementary::log1p_unchecked(x); }

HWY_INLINE F log1p_in_unit_range(F x) { return float_elementary::log1p_up_to_one(x); }

/// The deviations of a batch. Each step has a pass of its own, since a single chain from rho to the
/// divergence is too long for the processor to overlap one vector with the next.
template <class T>
struct Sigmas {
  using N = hn::Vec<hn::ScalableTag<T>>;

  Sigmas(Index n, const T* rho) {
    transform(
        n, [](N rhos, auto out) HWY_ATTR { out = exp_minus_abs(rhos); }, rho, into(small));
    const auto kernel = [](N rhos, N smalls, auto out) HWY_ATTR {
      out = select(rhos < 0, 0, rhos) + log1p_in_unit_range(smalls);
    };
    transform(n, kernel, rho, +small, into(sigma));
  }

  /// e^-|rho|
  alignas(64) T small[batch_size + 2 * batch_padding];
  alignas(64) T sigma[batch_size];
};

/// mu - prior_mu
HWY_INLINE V gap_of(V mu, double prior_mu) { return mu - prior_mu; }

HWY_INLINE F gap_of(F mu, double prior_mu) {
  const double rounded = static_cast<float>(prior_mu);
  return (mu - rounded) - (prior_mu - rounded);
}

template <class N>
HWY_INLINE WeightTerms<N> weight_terms(N gap, const Sigma<N>& posterior, const Deviation<N>& prior,
                                       double alpha) {
  const GaussianTerms<N> terms = gaussian_terms(gap, deviation(posterior.sigma), prior, alpha);
  return {terms.value, terms.by_p_mu, terms.by_log_p_sigma * posterior.log_slope};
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

template <class T>
FallbackLanes values_in_lanes(const WeightDivergence& divergence, Index n, const T* mu,
                              const T* rho, T* out) {
  using N = hn::Vec<hn::ScalableTag<T>>;
  FallbackLanes fallback;
  const Deviation<N> prior = deviation(number<N>(divergence.prior_sigma));
  const auto kernel = [=, &fallback](N mus, N sigma, auto result) HWY_ATTR {
    const N gap = gap_of(mus, divergence.prior_mu);
    result = fallback.unless(is_in_safe_range(gap, sigma, prior.sigma),
                             gaussian_terms(gap, deviation(sigma), prior, divergence.alpha).value);
  };
  const Sigmas<T> sigmas(n, rho);
  transform(n, kernel, mu, +sigmas.sigma, into(out));
  return fallback;
}

/// NaN if the batch needs doubles.
double float_weight_sum(const WeightDivergence& divergence, Index n, const float* mu,
                        const float* rho) {
  alignas(64) float values[batch_size];
  return is_safe_for_floats(divergence.alpha) &&
                 values_in_lanes(divergence, n, mu, rho, values).empty()
             ? sum_in_doubles(n, values)
             : not_a_number;
}

void weight_values(const WeightDivergence& divergence, Index n, const double* mu, const double* rho,
                   double* out) {
  const FallbackLanes fallback = values_in_lanes(divergence, n, mu, rho, out);
  fallback.for_each(n, out, [&](Index i) HWY_ATTR {
    out[i] = static_cast<double>(wide_weight_terms(divergence, mu[i], rho[i]).value);
  });
}

template <class T>
FallbackLanes gradients_in_lanes(const WeightDivergence& divergence, double upstream, Index n,
                                 const T* mu, const T* rho, T* grad_mu, T* grad_rho) {
  using N = hn::Vec<hn::ScalableTag<T>>;
  FallbackLanes fallback;
  const Deviation<N> prior = deviation(number<N>(divergence.prior_sigma));
  const auto kernel = [=, &fallback](N mus, N rhos, N small, N sigma, auto grad_mus,
                                     auto grad_rhos) HWY_ATTR {
    const N gap = gap_of(mus, divergence.prior_mu);
    const Sigma<N> posterior{sigma, select(rhos < 0, small, 1) / mul_add(small, sigma, sigma)};
    const WeightTerms<N> terms = weight_terms(gap, posterior, prior, divergence.alpha);
    grad_mus = fallback.unless(is_in_safe_range(gap, posterior.sigma, prior.sigma),
                               terms.grad_mu * upstream);
    grad_rhos = terms.grad_rho * upstream;
  };
  const Sigmas<T> sigmas(n, rho);
  transform(n, kernel, mu, rho, +sigmas.small, +sigmas.sigma, into(grad_mu), into(grad_rho));
  return fallback;
}

/// False if the batch needs doubles.
bool float_weight_gradients(const WeightDivergence& divergence, double upstream, Index n,
                            const float* mu, const float* rho, float* grad_mu, float* grad_rho) {
  return is_safe_for_floats(divergence.alpha) &&
         (upstream == 0 || std::isnormal(static_cast<float>(upstream))) &&
         gradients_in_lanes(divergence, upstream, n, mu, rho, grad_mu, grad_rho).empty();
}

void weight_gradients(const WeightDivergence& divergence, double upstream, Index n,
                      const double* mu, const double* rho, double* grad_mu, double* grad_rho) {
  const FallbackLanes fallback =
      gradients_in_lanes(divergence, upstream, n, mu, rho, grad_mu, grad_rho);
  fallback.for_each(n, grad_mu, [&](Index i) HWY_ATTR {
    const WeightTerms<Wide> terms = wide_weight_terms(divergence, mu[i], rho[i]);
    grad_mu[i] = static_cast<double>(terms.grad_mu * upstream);
    grad_rho[i] = static_cast<double>(terms.grad_rho * upstream);
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline losses
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline losses {

HWY_EXPORT(weight_values);
HWY_EXPORT(weight_gradients);
HWY_EXPORT(float_weight_sum);
HWY_EXPORT(float_weight_gradients);

double weight_divergence_sum(const WeightDivergence& divergence, Index n, const double* mu,
                             const double* rho) {
  double sum = 0;
  for_each_piece(n, batch_size, [&](Index start, Index count) {
    Batch values;
    HWY_DYNAMIC_DISPATCH(weight_values)(divergence, count, mu + start, rho + start, values);
    sum += weighted_sum(count, values, 1);
  });
  return sum;
}

double weight_divergence_sum(const WeightDivergence& divergence, Index n, const float* mu,
                             const float* rho) {
  double sum = 0;
  for_each_piece(n, batch_size, [&](Index start, Index count) {
    double part =
        HWY_DYNAMIC_DISPATCH(float_weight_sum)(divergence, count, mu + start, rho + start);
    if (std::isnan(part)) {
      Batch mus;
      Batch rhos;
      part = weight_divergence_sum(divergence, count, widen(count, mu + start, mus),
                                   widen(count, rho + start, rhos));
    }
    sum += part;
  });
  return sum;
}

void weight_divergence_gradient(const WeightDivergence& divergence, double upstream, Index n,
                                const double* mu, const double* rho, double* grad_mu,
                                double* grad_rho) {
  for_each_piece(n, batch_size, [&](Index start, Index count) {
    const auto kernel = HWY_DYNAMIC_DISPATCH(weight_gradients);
    kernel(divergence, upstream, count, mu + start, rho + start, grad_mu + start, grad_rho + start);
  });
}

void weight_divergence_gradient(const WeightDivergence& divergence, double upstream, Index n,
                                const float* mu, const float* rho, float* grad_mu,
                                float* grad_rho) {
  for_each_piece(n, batch_size, [&](Index start, Index count) {
    if (HWY_DYNAMIC_DISPATCH(float_weight_gradients)(divergence, upstream, count, mu + start,
                                                     rho + start, grad_mu + start,
                                                     grad_rho + start)) {
      return;
    }
    Batch mus;
    Batch rhos;
    Batch grad_mus;
    Batch grad_rhos;
    weight_divergence_gradient(divergence, upstream, count, widen(count, mu + start, mus),
                               widen(count, rho + start, rhos), grad_mus, grad_rhos);
    narrow(count, grad_mus, grad_mu + start);
    narrow(count, grad_rhos, grad_rho + start);
  });
}

}  // namespace relent::detail::inline losses
#endif
