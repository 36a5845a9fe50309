#include "distributions/kernels/integrated_moments.hpp"

#include <cmath>

#include "math/special/tail_numerics.hpp"

namespace relent::detail::inline kernels {

Moments integrated_moments(const std::function<double(double)>& value,
                           const std::function<double(double)>& weight, Interval range) {
  constexpr int panels = 64;
  const double step = (range.upper - range.lower) / panels;
  const auto integral = [&](double centre, int order) {
    const auto term = [&](double t) { return std::pow(value(t) - centre, order) * weight(t); };
    double sum = 0;
    for (int i = 0; i < panels; ++i) {
      sum += gauss_legendre(term, range.lower + i * step, range.lower + (i + 1) * step);
    }
    return sum;
  };
  const double mass = integral(0, 0);
  const double mean = integral(0, 1) / mass;
  const double variance = integral(mean, 2) / mass;
  return {mean, variance, integral(mean, 3) / mass / std::pow(variance, 1.5),
          integral(mean, 4) / mass / (variance * variance) - 3};
}

}  // namespace relent::detail::inline kernels
