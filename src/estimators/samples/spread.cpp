#include "estimators/samples/spread.hpp"

#include <algorithm>
#include <cmath>

#include "math/constants.hpp"

namespace relent::detail::inline samples {
namespace {

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

double bounded_difference(double a, double b) {
  return std::clamp(a - b, -largest_double, largest_double);
}

double Spread::standardise(double x) const {
  const double offset = x - centre;
  return std::clamp(std::isinf(offset) ? (x / 2 - centre / 2) / scale * 2 : offset / scale,
                    -farthest, farthest);
}

Spread spread_of(std::vector<double> values) {
  const double centre = median(values);
  std::erase(values, centre);
  for (double& x : values) {
    x = std::abs(bounded_difference(x, centre));
  }
  return {centre, values.empty() ? 1 : median(values)};
}

}  // namespace relent::detail::inline samples
