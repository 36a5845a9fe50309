#include "distributions/kernels/mass_pairs.hpp"

#include <algorithm>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline kernels {
namespace {

double log_ratio(const MassPair& pair) {
  return std::abs(pair.difference) < 0.5 * pair.q ? std::log1p(pair.difference / pair.q)
                                                  : log_of_ratio(pair.p, pair.q);
}

}  // namespace

std::vector<MassPair> pair_masses(std::span<const double> p, std::span<const double> q) {
  std::vector<MassPair> pairs;
  for (std::size_t i = 0; i < std::max(p.size(), q.size()); ++i) {
    pairs.push_back({i < p.size() ? p[i] : 0, i < q.size() ? q[i] : 0});
  }
  return pairs;
}

double kl_term(const MassPair& pair) {
  if (pair.p == 0 || pair.q == 0) {
    return pair.p == 0 ? pair.q : infinity;
  }
  const double x = log_ratio(pair);
  return std::abs(x) < 1 ? pair.p * expm1mx(-x) : pair.p * x - pair.difference;
}

double affinity_gap(const MassPair& pair, double alpha) {
  if (pair.p == 0 || pair.q == 0) {
    return pair.p > 0 && alpha > 1 ? -infinity : alpha * pair.p + (1 - alpha) * pair.q;
  }
  if (alpha > 0.5) {
    return affinity_gap({pair.q, pair.p, -pair.difference}, 1 - alpha);
  }
  const double x = log_ratio(pair);
  if (std::abs(x) < 1) {
    return pair.q * (alpha * expm1mx(x) - expm1mx(alpha * x));
  }
  const double growth =
      alpha * x < 700 ? pair.q * std::expm1(alpha * x) : std::exp(std::log(pair.q) + alpha * x);
  return growth == infinity ? -infinity : alpha * pair.difference - growth;
}

double kl_of_trials(double trials, std::span<const MassPair> pairs) {
  CompensatedSum sum;
  for (const MassPair& pair : pairs) {
    sum.add(kl_term(pair));
  }
  return trials == 0 ? 0 : trials * sum.value();
}

double log_affinity_of_trials(double trials, std::span<const MassPair> pairs, double alpha) {
  if (trials == 0) {
    return 0;
  }
  CompensatedSum gap;
  for (const MassPair& pair : pairs) {
    gap.add(affinity_gap(pair, alpha));
  }
  if (std::abs(gap.value()) < 0.5) {
    return trials * std::log1p(-gap.value());
  }
  std::vector<double> logs{-infinity};
  for (const MassPair& pair : pairs) {
    if (pair.p > 0) {
      logs.push_back(pair.q > 0 ? std::log(pair.p) + (alpha - 1) * log_ratio(pair)
                                : (alpha - 1) * infinity);
    }
  }
  const double most = *std::max_element(logs.begin(), logs.end());
  if (std::isinf(most)) {
    return most;
  }
  CompensatedSum sum;
  for (const double term : logs) {
    sum.add(std::exp(term - most));
  }
  return trials * (most + std::log(sum.value()));
}

}  // namespace relent::detail::inline kernels
