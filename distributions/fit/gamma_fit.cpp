#include "distributions/fit/gamma_fit.hpp"

#include <cmath>
#include <optional>

#include "core/compensated_sum.hpp"
#include "math/scalar.hpp"
#include "math/special.hpp"

namespace relent::detail::inline fit {
namespace {

/// Solves log a - ψ(a) = log(mean) - mean(log x), for positive x.
double most_likely_shape(const FitSample& x) {
  const double mean = x.mean();
  CompensatedSum sum;
  for (const double each : x.values()) {
    sum.add(expm1mx(log_of_ratio(each, mean)));
  }
  const double gap = sum.value() / static_cast<double>(x.values().size());
  // Each round cuts the error to less than a fifth.
  double a = 0.5 / gap;
  for (int round = 0; round < 24 && std::isfinite(a); ++round) {
    a = scaled_digamma_gap(a) / gap;
  }
  return a;
}

}  // namespace

FitRules::Found estimate_gamma(const FitSample& data, FitValues& values) {
  std::optional<double>& a = values.shapes[0];
  if (!values.loc || (!a && data.least() == *values.loc)) {
    return FitRules::Found::start;
  }
  if (!a && values.scale) {
    // A rough inverse of ψ, from its forms for large and for small a.
    const double mean_log = data.logs_from(*values.loc).mean() - std::log(*values.scale);
    a = mean_log > -2 ? std::exp(mean_log) + 0.5 : -1 / mean_log;
    return FitRules::Found::start;
  }
  const FitSample distances = data.distances_from(*values.loc);
  if (!a) {
    a = most_likely_shape(distances);
  }
  fill(values.scale, distances.mean() / *a);
  return FitRules::Found::maximum;
}

}  // namespace relent::detail::inline fit
