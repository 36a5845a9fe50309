#include "estimators/samples/resolution.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace relent::detail::inline samples {

double resolution(const Formula& formula, BySource<double> sizes, Index columns) {
  // A test of so many degrees of freedom finds a noncentrality of about this, and little less.
  const double noncentrality = 6 + 2 * std::sqrt(static_cast<double>(columns));
  const double gap =
      std::min(std::sqrt(noncentrality * (1 / sizes[Source::p] + 1 / sizes[Source::q])), 4.0);
  // Two points, at which the log ratio is plus and minus that gap.
  const std::array log_ratios{gap, -gap};
  const double log_larger = -std::log1p(std::exp(-gap));
  std::vector<Scaled> integrals;
  for (const auto& integrand : formula.integrands()) {
    double sum = 0;
    for (const double log_ratio : log_ratios) {
      double room = 0;
      const ScaledValues term = integrand->pointwise(1, &log_ratio, &log_larger, &room);
      sum += Scaled{*term.values, term.log_scale}.plain();
    }
    integrals.push_back({sum});
  }
  return formula.vanishes_for_equals() ? std::abs(formula.value_of(integrals).value) / 2 : 0;
}

}  // namespace relent::detail::inline samples
