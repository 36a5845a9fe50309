#include "engine/delta_method.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace relent::detail::inline engine {
namespace {

template <class Set>
double std_error_of(const Set& sums, const ValueAndGradient& combined, int integrals) {
  if (sums.count() < 2) {
    return infinity;
  }
  // Each column's part in the error, taken relative to the largest so that no square overflows.
  std::array<double, ValueAndGradient::max_integrals> part{};
  std::array<double, ValueAndGradient::max_integrals> deviation{};
  double largest = 0;
  for (int k = 0; k < integrals; ++k) {
    const Scaled& slope = combined.gradient[k];
    if (slope.value != 0) {
      deviation[k] = std::sqrt(sums.covariance(k, k));
      part[k] = Scaled{slope.value * deviation[k] / std::sqrt(static_cast<double>(sums.count())),
                       slope.log_scale + sums.log_scale(k)}
                    .plain();
      largest = std::max(largest, std::abs(part[k]));
    }
  }
  if (largest == 0 || std::isinf(largest)) {
    return largest;
  }
  double variance = 0;
  for (int a = 0; a < integrals; ++a) {
    for (int b = 0; b < integrals; ++b) {
      if (part[a] != 0 && part[b] != 0) {
        const double correlation = sums.covariance(a, b) / deviation[a] / deviation[b];
        variance += part[a] / largest * (part[b] / largest) * correlation;
      }
    }
  }
  return largest * std::sqrt(std::max(variance, 0.0));
}

template <class Set>
PairEstimate delta_method_over(const Formula& formula, std::span<const Set> sets) {
  const auto count = static_cast<int>(formula.integrands().size());
  std::array<Scaled, ValueAndGradient::max_integrals> integrals{};
  for (const Set& sums : sets) {
    for (int k = 0; k < count && sums.count() > 0; ++k) {
      integrals[k] = integrals[k] + Scaled{sums.mean(k), sums.log_scale(k)};
    }
  }
  const ValueAndGradient combined = formula.value_of(std::span(integrals).first(count));
  PairEstimate result{.value = combined.value};
  for (const Set& sums : sets) {
    if (sums.count() > 0 && std::isfinite(result.value)) {
      result.std_error = std::hypot(result.std_error, std_error_of(sums, combined, count));
      result.degrees_of_freedom =
          std::min(result.degrees_of_freedom, static_cast<double>(sums.count() - 1));
    }
  }
  return result;
}

}  // namespace

PairEstimate delta_method(const Formula& formula, std::span<const RunningSums> sets) {
  return delta_method_over(formula, sets);
}

PairEstimate delta_method(const Formula& formula, std::span<const Residuals> sets) {
  return delta_method_over(formula, sets);
}

}  // namespace relent::detail::inline engine
