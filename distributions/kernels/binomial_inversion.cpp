// Binomial counts from uniform numbers, where each point has its own number of trials. A small mean
// is inverted exactly. A large one takes a rounded normal with Cornish and Fisher's term for skew.
#include "distributions/kernels/binomial_inversion.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline kernels {
namespace {

/// From here the rounded normal rises over all of its range, and reaches both tails to 1e-15.
constexpr double least_rounded_mean = 30;
/// Below that mean, the mass past this count is under 1e-30.
constexpr int longest_search = 128;

constexpr auto reciprocals = [] {
  std::array<double, longest_search + 1> table{};
  for (int k = 1; k <= longest_search; ++k) {
    table[k] = 1.0 / k;
  }
  return table;
}();

/// `mass` is that of 0, and becomes that of the result.
double sequential_search(double trials, double odds, double u, double& mass) {
  const auto last = static_cast<int>(std::min<double>(trials, longest_search));
  int k = 0;
  // The test of `mass` ends a search that rounding errors have carried past all of the mass.
  for (; u > mass && k < last && (mass > 1e-17 || k == 0); ++k) {
    u -= mass;
    mass *= (trials - k) * odds * reciprocals[k + 1];
  }
  return k;
}

/// The count that a normal `z` rounds to, and the range of normals that share it.
struct RoundedNormal {
  double count;
  double lower;
  double upper;
};

RoundedNormal rounded_normal(double trials, double p, double z) {
  const double base = std::floor(trials * p);
  const double skew = (1 - 2 * p) / 6;
  const double shift = std::fma(trials, p, -base) - skew;
  const double variance = trials * p * (1 - p);
  const double deviation = std::sqrt(variance);
  const double count =
      std::clamp(base + std::floor(shift + z * (deviation + skew * z) + 0.5), 0.0, trials);
  const auto normal_at = [&](double side) {
    const double d = (count - base) + side - shift;
    return 2 * d / (deviation + std::sqrt(variance + 4 * skew * d));
  };
  return {count, count == 0 ? -infinity : normal_at(-0.5),
          count == trials ? infinity : normal_at(0.5)};
}

}  // namespace

void invert_binomials(Index n, const double* trials, double p, const double* uniforms,
                      double* counts, double* log_masses) {
  if (n <= 0) {
    return;
  }
  const auto is_rounded = [&](Index i) { return trials[i] * p >= least_rounded_mean; };
  const double log_failure = std::log1p(-p);
  const double odds = p / (1 - p);
  Batch masses;
  bool any_rounded = false;
  for (Index i = 0; i < n; ++i) {
    masses[i] = is_rounded(i) ? 0 : trials[i] * log_failure;
    any_rounded = any_rounded || is_rounded(i);
  }
  exp_each(n, masses, masses);
  for (Index i = 0; i < n; ++i) {
    if (!is_rounded(i)) {
      counts[i] = sequential_search(trials[i], odds, uniforms[i], masses[i]);
    }
  }
  if (any_rounded) {
    Batch lower;
    Batch upper;
    normal_quantile_each(n, uniforms, lower);
    for (Index i = 0; i < n; ++i) {
      const RoundedNormal rounded =
          is_rounded(i) ? rounded_normal(trials[i], p, lower[i]) : RoundedNormal{counts[i], 0, 0};
      // Mirrored into the lower tail, where the cdf keeps its digits.
      const bool mirrors = rounded.lower > 0;
      counts[i] = rounded.count;
      lower[i] = mirrors ? -rounded.upper : rounded.lower;
      upper[i] = mirrors ? -rounded.lower : rounded.upper;
    }
    normal_cdf_each(n, lower, lower);
    normal_cdf_each(n, upper, upper);
    for (Index i = 0; i < n; ++i) {
      masses[i] = is_rounded(i) ? upper[i] - lower[i] : masses[i];
    }
  }
  log_abs_each(n, masses, masses);
  for (Index i = 0; i < n; ++i) {
    log_masses[i] += masses[i];
  }
}

}  // namespace relent::detail::inline kernels
