#include "distributions/fit/fit_rules.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/compensated_sum.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline fit {

FitSample::FitSample(std::vector<double> values) : values_(std::move(values)) {
  if (!std::is_sorted(values_.begin(), values_.end())) {
    std::sort(values_.begin(), values_.end());
  }
}

double FitSample::quantile(double probability) const {
  const double position = probability * static_cast<double>(values_.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const double fraction = position - static_cast<double>(below);
  return fraction == 0 ? values_[below] : std::lerp(values_[below], values_[below + 1], fraction);
}

double FitSample::mean() const {
  CompensatedSum sum;
  for (const double x : values_) {
    sum.add(x);
  }
  return least() == most() ? least() : sum.value() / static_cast<double>(values_.size());
}

double FitSample::deviation_about(double centre) const {
  const double unit = std::max(most() - centre, centre - least());
  if (unit == 0) {
    return 0;
  }
  CompensatedSum sum;
  for (const double x : values_) {
    sum.add(square((x - centre) / unit));
  }
  return unit * std::sqrt(sum.value() / static_cast<double>(values_.size()));
}

FitSample FitSample::distances_from(double origin) const {
  std::vector<double> distances(values_.size());
  std::transform(values_.begin(), values_.end(), distances.begin(),
                 [=](double x) { return std::abs(x - origin); });
  const auto middle = distances.begin() +
                      (std::lower_bound(values_.begin(), values_.end(), origin) - values_.begin());
  std::reverse(distances.begin(), middle);
  std::inplace_merge(distances.begin(), middle, distances.end());
  return FitSample(std::move(distances));
}

FitSample FitSample::logs_from(double origin, double unit) const {
  std::vector<double> logs(values_.size());
  std::transform(values_.begin(), values_.end(), logs.begin(),
                 [=](double x) { return (x - origin) / unit; });
  log_abs_each(std::ssize(logs), logs.data(), logs.data());
  return FitSample(std::move(logs));
}

}  // namespace relent::detail::inline fit
