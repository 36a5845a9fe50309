#include "nn/losses/gaussian_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/widen.hpp"

#include <hwy/foreach_target.h>

#include "math/gaussian-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline losses {

double float_values_kernel(Index n, const GaussianPair<const float*>& pairs, double alpha,
                           float* out) {
  return is_safe_for_floats(alpha) && values_in_lanes(n, pairs, alpha, out).empty()
             ? sum_in_doubles(n, out)
             : not_a_number;
}

template <class N>
HWY_INLINE GaussianPair<N> partials(const GaussianTerms<N>& terms, const Deviation<N>& p,
                                    const Deviation<N>& q, N upstream) {
  const N by_p_mu = terms.by_p_mu * upstream;
  return {by_p_mu, terms.by_log_p_sigma * p.inverse * upstream, number<N>(0) - by_p_mu,
          terms.by_log_q_sigma * q.inverse * upstream};
}

template <class T>
FallbackLanes partials_in_lanes(Index n, const GaussianPair<const T*>& pairs, double alpha,
                                const T* upstream, const GaussianPair<T*>& out) {
  using N = hn::Vec<hn::ScalableTag<T>>;
  using To = decltype(into(out.p_mu));
  FallbackLanes fallback;
  const auto kernel = [=, &fallback](N p_mu, N p_sigma, N q_mu, N q_sigma, N factor, To by_p_mu,
                                     To by_p_sigma, To by_q_mu, To by_q_sigma) HWY_ATTR {
    const N gap = p_mu - q_mu;
    const Deviation<N> p = deviation(p_sigma);
    const Deviation<N> q = deviation(q_sigma);
    const GaussianPair<N> by = partials(gaussian_terms(gap, p, q, alpha), p, q, factor);
    by_p_mu = fallback.unless(is_in_safe_range(gap, p_sigma, q_sigma), by.p_mu);
    by_p_sigma = by.p_sigma;
    by_q_mu = by.q_mu;
    by_q_sigma = by.q_sigma;
  };
  transform(n, kernel, pairs.p_mu, pairs.p_sigma, pairs.q_mu, pairs.q_sigma, upstream,
            into(out.p_mu), into(out.p_sigma), into(out.q_mu), into(out.q_sigma));
  return fallback;
}

bool float_partials_kernel(Index n, const GaussianPair<const float*>& pairs, double alpha,
                           const float* upstream, const GaussianPair<float*>& out) {
  return is_safe_for_floats(alpha) && partials_in_lanes(n, pairs, alpha, upstream, out).empty();
}

void partials_kernel(Index n, const GaussianPair<const double*>& pairs, double alpha,
                     const double* upstream, const GaussianPair<double*>& out) {
  const FallbackLanes fallback = partials_in_lanes(n, pairs, alpha, upstream, out);
  fallback.for_each(n, out.p_mu, [&](Index i) HWY_ATTR {
    const GaussianPair<Wide> by =
        partials<Wide>(wide_terms(pairs, i, alpha), deviation<Wide>(pairs.p_sigma[i]),
                       deviation<Wide>(pairs.q_sigma[i]), upstream[i]);
    out.p_mu[i] = static_cast<double>(by.p_mu);
    out.p_sigma[i] = static_cast<double>(by.p_sigma);
    out.q_mu[i] = static_cast<double>(by.q_mu);
    out.q_sigma[i] = static_cast<double>(by.q_sigma);
  });
}

HWY_INLINE auto split_of(V x) { return elementary::split(x); }
HWY_INLINE auto split_of(F x) { return float_elementary::split(x); }

/// The sum of x - 1 - log x over some vectors, with one logarithm for them all.
template <class N>
class ExcessSum {
 public:
  /// So many factors near 1 cannot overflow.
  static constexpr Index most_terms = 32;

  // An implicit one would not be compiled for this instruction set.
  HWY_INLINE ExcessSum() : sum_(number<N>(0)), exponent_(number<N>(0)), product_(number<N>(1)) {}

  HWY_INLINE void add(N x) {
    const auto parts = split_of(x);
    sum_ = sum_ + (x - 1);
    exponent_ = exponent_ + parts.exponent;
    product_ = mul_add(product_, parts.fraction, product_);
  }

  [[nodiscard]] HWY_INLINE N total() const {
    auto parts = split_of(product_);
    parts.exponent = parts.exponent + exponent_;
    return sum_ - log_of(parts);
  }

 private:
  N sum_;
  N exponent_;
  N product_;
};

/// The sum over a full batch, with an absolute error of about an ulp of 1 for each pair. It is NaN
/// unless all pairs are in the safe range. `visit(i, terms, p, q)` sees each vector.
template <bool IsKl, class T, class Visit>
HWY_NOINLINE HWY_FLATTEN double single_log_sum(GaussianPair<const T*> pairs, double alpha,
                                               Visit visit) {
  using N = Vector<T>;
  constexpr Index run = ExcessSum<N>::most_terms * lanes_of<T>;
  static_assert(batch_size % run == 0);
  double sum = 0;
  for (Index start = 0; start < batch_size; start += run) {
    N mean_term = number<N>(0);
    ExcessSum<N> of_u;
    ExcessSum<N> of_v;
    for (Index i = start; i < start + run; i += lanes_of<T>) {
      const N gap = load(pairs.p_mu + i) - load(pairs.q_mu + i);
      const Deviation<N> p = deviation(load(pairs.p_sigma + i));
      const Deviation<N> q = deviation(load(pairs.q_sigma + i));
      if (HWY_UNLIKELY(!all(is_in_safe_range(gap, p.sigma, q.sigma)))) {
        return not_a_number;
      }
      const GaussianTerms<N> terms =
          IsKl ? kl_terms(gap, p, q) : geometric_js_terms(gap, p, q, alpha);
      visit(i, terms, p, q);
      mean_term = mean_term + terms.mean_term;
      of_u.add(terms.u);
      if constexpr (!IsKl) {
        of_v.add(terms.v);
      }
    }
    T twice[lanes_of<T>];
    store(mean_term + (IsKl ? of_u.total() : (1 - alpha) * of_u.total() + alpha * of_v.total()),
          twice);
    sum = std::accumulate(twice, twice + lanes_of<T>, sum);
  }
  return 0.5 * sum;
}

/// The weighted sum, and its partials unless `out` is null. It is NaN outside the safe range.
template <class T>
double fast_sum(Index n, const GaussianPair<const T*>& pairs, double alpha, double weight,
                const GaussianPair<T*>* out) {
  using N = Vector<T>;
  if (std::is_same_v<T, float> && !is_safe_for_floats(alpha)) {
    return not_a_number;
  }
  alignas(64) T scratch[batch_size];
  if (n == batch_size) {
    const auto sum_with = [&](const auto& visit) HWY_ATTR {
      return alpha == 0 ? single_log_sum<true>(pairs, alpha, visit)
                        : single_log_sum<false>(pairs, alpha, visit);
    };
    const double sum =
        out == nullptr
            ? sum_with([](const auto&... /*unused*/) {})
            : sum_with([to = *out, weight](Index i, const GaussianTerms<N>& terms,
                                           const Deviation<N>& p, const Deviation<N>& q) HWY_ATTR {
                const GaussianPair<N> by = partials(terms, p, q, number<N>(weight));
                store(by.p_mu, to.p_mu + i);
                store(by.p_sigma, to.p_sigma + i);
                store(by.q_mu, to.q_mu + i);
                store(by.q_sigma, to.q_sigma + i);
              });
    // Nearer pairs would lose digits, so each of those gets a logarithm of its own.
    constexpr double least_mean = 1.0 / 32;
    if (!(sum < least_mean * batch_size)) {
      return weight * sum;
    }
  } else if (out != nullptr) {
    std::fill_n(scratch, n, static_cast<T>(weight));
    partials_in_lanes(n, pairs, alpha, scratch, *out);
  }
  if (!values_in_lanes(n, pairs, alpha, scratch).empty()) {
    return not_a_number;
  }
  if constexpr (std::is_same_v<T, float>) {
    return weight * sum_in_doubles(n, scratch);
  } else {
    return weighted_sum(n, scratch, weight);
  }
}

double float_fast_sum(Index n, const GaussianPair<const float*>& pairs, double alpha, double weight,
                      const GaussianPair<float*>* out) {
  return fast_sum(n, pairs, alpha, weight, out);
}

double double_fast_sum(Index n, const GaussianPair<const double*>& pairs, double alpha,
                       double weight, const GaussianPair<double*>* out) {
  return fast_sum(n, pairs, alpha, weight, out);
}

}  // namespace relent::detail::HWY_NAMESPACE::inline losses
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline losses {

HWY_EXPORT(partials_kernel);
HWY_EXPORT(float_values_kernel);
HWY_EXPORT(float_partials_kernel);
HWY_EXPORT(float_fast_sum);
HWY_EXPORT(double_fast_sum);

namespace {

GaussianPair<const double*> widened(Index n, const GaussianPair<const float*>& pairs,
                                    GaussianPair<Batch>& scratch) {
  return {widen(n, pairs.p_mu, scratch.p_mu), widen(n, pairs.p_sigma, scratch.p_sigma),
          widen(n, pairs.q_mu, scratch.q_mu), widen(n, pairs.q_sigma, scratch.q_sigma)};
}

}  // namespace

double gaussian_geometric_js_sum(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                 double weight, double* out) {
  gaussian_geometric_js_each(n, pairs, alpha, out);
  return weighted_sum(n, out, weight);
}

double gaussian_geometric_js_sum(Index n, const GaussianPair<const float*>& pairs, double alpha,
                                 double weight, float* out) {
  double sum = weight * HWY_DYNAMIC_DISPATCH(float_values_kernel)(n, pairs, alpha, out);
  if (std::isnan(sum)) {
    GaussianPair<Batch> scratch;
    Batch values;
    sum = gaussian_geometric_js_sum(n, widened(n, pairs, scratch), alpha, weight, values);
    narrow(n, values, out);
  }
  return sum;
}

void gaussian_geometric_js_partials(Index n, const GaussianPair<const double*>& pairs, double alpha,
                                    const double* upstream, const GaussianPair<double*>& out) {
  HWY_DYNAMIC_DISPATCH(partials_kernel)(n, pairs, alpha, upstream, out);
}

void gaussian_geometric_js_partials(Index n, const GaussianPair<const float*>& pairs, double alpha,
                                    const float* upstream, const GaussianPair<float*>& out) {
  if (HWY_DYNAMIC_DISPATCH(float_partials_kernel)(n, pairs, alpha, upstream, out)) {
    return;
  }
  GaussianPair<Batch> scratch;
  GaussianPair<Batch> by;
  Batch factors;
  gaussian_geometric_js_partials(n, widened(n, pairs, scratch), alpha, widen(n, upstream, factors),
                                 {by.p_mu, by.p_sigma, by.q_mu, by.q_sigma});
  narrow(n, by.p_mu, out.p_mu);
  narrow(n, by.p_sigma, out.p_sigma);
  narrow(n, by.q_mu, out.q_mu);
  narrow(n, by.q_sigma, out.q_sigma);
}

double gaussian_geometric_js_fast_sum(Index n, const GaussianPair<const double*>& pairs,
                                      double alpha, double weight,
                                      const GaussianPair<double*>* partials) {
  return HWY_DYNAMIC_DISPATCH(double_fast_sum)(n, pairs, alpha, weight, partials);
}

double gaussian_geometric_js_fast_sum(Index n, const GaussianPair<const float*>& pairs,
                                      double alpha, double weight,
                                      const GaussianPair<float*>* partials) {
  return HWY_DYNAMIC_DISPATCH(float_fast_sum)(n, pairs, alpha, weight, partials);
}

}  // namespace relent::detail::inline losses
#endif
