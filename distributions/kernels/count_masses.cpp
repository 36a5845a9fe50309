#include "distributions/kernels/count_masses.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "math/batch.hpp"
#include "math/special/functions.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline kernels {

/// For counts of 16 or more, where six terms of Stirling's series leave less than 2e-18.
void saddle_point_log_masses(Rate mean, double log_mean, Index n, const double* counts,
                             double* out) {
  const auto kernel = [=](V count, Out result) HWY_ATTR {
    const V k = select(hn::And(count >= 1, count < infinity), count, 1);
    const V log_k = log_of_normal(k);
    const V inverse = 1 / k;
    const V excess = ((mean.rate - k) + mean.rest) * inverse;
    const Mask far = excess < -0.9;
    const V gap = select(far, (log_mean - log_k) - excess, log1pmx(select(far, 0, excess)));
    const V stirling = inverse * polynomial(inverse * inverse, 1.0 / 12, -1.0 / 360, 1.0 / 1260,
                                            -1.0 / 1680, 1.0 / 1188, -691.0 / 360360);
    result = k * gap - (mul_add(0.5, log_k, log_sqrt_two_pi) + stirling);
  };
  transform(n, kernel, counts, into(out));
}

}  // namespace relent::detail::HWY_NAMESPACE::inline kernels
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline kernels {
namespace {

HWY_EXPORT(saddle_point_log_masses);

constexpr int small_counts = 16;

std::array<double, small_counts> small_log_factorials() {
  std::array<double, small_counts> values{};
  for (int k = 2; k < small_counts; ++k) {
    values[k] = log_gamma(k + 1);
  }
  return values;
}

}  // namespace

Rate rate_of(double trials, double p) { return {trials * p, std::fma(trials, p, -trials * p)}; }

void poisson_log_masses(Rate mean, Index n, const double* counts, double* out) {
  static const std::array<double, small_counts> log_factorials = small_log_factorials();
  const double log_mean = std::log(mean.rate);
  HWY_DYNAMIC_DISPATCH(saddle_point_log_masses)(mean, log_mean, n, counts, out);
  for (Index i = 0; i < n; ++i) {
    const double k = counts[i];
    if (k < 0 || k == infinity || k != std::floor(k)) {
      out[i] = -infinity;
    } else if (k < small_counts) {
      out[i] = (k == 0 ? 0 : k * log_mean) - mean.rate - log_factorials[static_cast<Index>(k)];
    }
  }
}

double poisson_log_mass(double mean, double count) {
  double value = 0;
  poisson_log_masses({mean}, 1, &count, &value);
  return value;
}

// Successes and failures are independent Poisson counts, given their sum.
void binomial_log_masses(double trials, double p, Index n, const double* counts, double* out) {
  const Rate successes = rate_of(trials, p);
  const double rounded = trials - successes.rate;
  const Rate failures = p >= 0.5
                            ? rate_of(trials, 1 - p)
                            : Rate{rounded, ((trials - rounded) - successes.rate) - successes.rest};
  Batch others;
  Batch of_others;
  std::transform(counts, counts + n, others + 0, [=](double k) { return trials - k; });
  poisson_log_masses(successes, n, counts, out);
  poisson_log_masses(failures, n, others, of_others);
  const double of_sum = poisson_log_mass(trials, trials);
  const double of_none = trials == 0 ? 0 : trials * std::log1p(-p);
  const double of_all = trials == 0 ? 0 : trials * std::log(p);
  for (Index i = 0; i < n; ++i) {
    const double between = out[i] + (of_others[i] - of_sum);
    out[i] = counts[i] == 0 ? of_none : counts[i] == trials ? of_all : between;
  }
}

// A wide law is smooth on the scale of its deviation, so by Poisson's summation formula a step of
// an eighth of that gives the same sum to rounding. There are at most 2 (12 * 16 + 40) + 1 terms.
double count_cross_entropy(double mean, double variance, const LogMasses& p, const LogMasses& q) {
  const double deviation = std::sqrt(variance);
  const double step = std::exp2(std::floor(std::log2(std::max(1.0, deviation / 8))));
  const auto reach = static_cast<Index>((12 * deviation + 40) / step);
  const Index n = 2 * reach + 1;
  Batch counts;
  Batch log_p;
  Batch log_q;
  for (Index i = 0; i < n; ++i) {
    counts[i] = (std::floor(mean / step) + static_cast<double>(i - reach)) * step;
  }
  p(n, counts, log_p);
  q(n, counts, log_q);
  CompensatedSum sum;
  for (Index i = 0; i < n; ++i) {
    sum.add(log_p[i] == -infinity ? 0 : -step * std::exp(log_p[i]) * log_q[i]);
  }
  return sum.value();
}

}  // namespace relent::detail::inline kernels
#endif
