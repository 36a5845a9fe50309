#include "divergence/formula.hpp"

#include <algorithm>

#include "divergence/log_ratio.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline divergence {

Scaled operator+(const Scaled& a, const Scaled& b) {
  if (a.value == 0 || b.value == 0 || std::isinf(a.value) || std::isinf(b.value)) {
    return {a.value + b.value, a.value == 0 ? b.log_scale : a.log_scale};
  }
  const double log_scale = std::max(a.log_scale, b.log_scale);
  return {a.value * std::exp(a.log_scale - log_scale) + b.value * std::exp(b.log_scale - log_scale),
          log_scale};
}

Growth Integrand::growth(Source /*larger*/) const { return {}; }

bool Integrand::draws_from(Source /*source*/) const { return true; }

// The balance heuristic of Veach and Guibas (1995), which keeps a bounded integrand
// bounded.
ScaledValues Integrand::sampled(Source source, Index n, double* log_ratio, double* room) const {
  Batch p_over_q;
  Batch log_mass;
  balance_heuristic(source, n, log_ratio, p_over_q, log_mass);
  return pointwise(n, p_over_q, log_mass, room);
}

bool Formula::draws_from(Source source) const {
  return std::any_of(integrands_.begin(), integrands_.end(),
                     [source](const auto& integrand) { return integrand->draws_from(source); });
}

Growth Formula::growth(Source larger) const {
  Growth fastest;
  for (const auto& integrand : integrands_) {
    const Growth growth = integrand->growth(larger);
    if (std::pair(growth.rate, growth.linear) > std::pair(fastest.rate, fastest.linear)) {
      fastest = growth;
    }
  }
  return fastest;
}

ValueAndGradient Formula::value_of(std::span<const Scaled> integrals) const {
  return {integrals[0].plain(), {{{1, 0}}}};
}

std::optional<double> Formula::closed_form(const Pair& /*pair*/) const { return std::nullopt; }

Interval Formula::range() const { return {0, infinity}; }

}  // namespace relent::detail::inline divergence
