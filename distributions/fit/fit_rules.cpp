#include "distributions/fit/fit_rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "math/arrays.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline fit {

FitSample::FitSample(std::vector<double> values, std::vector<double> weights)
    : values_(std::move(values)), weights_(std::move(weights)) {
  if (std::ranges::is_sorted(values_)) {
    return;
  }
  if (weights_.empty()) {
    std::ranges::sort(values_);
    return;
  }
  std::vector<std::pair<double, double>> pairs(values_.size());
  std::ranges::transform(values_, weights_, pairs.begin(),
                         [](double x, double w) { return std::pair(x, w); });
  std::ranges::sort(pairs);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    std::tie(values_[i], weights_[i]) = pairs[i];
  }
}

double FitSample::quantile(double probability) const {
  double left = probability * static_cast<double>(values_.size());
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    left -= weights_[i];
    if (i + 1 == weights_.size() || left < 1e-9) {
      const bool is_between = left > -1e-9 && i + 1 < weights_.size();
      return is_between ? std::midpoint(values_[i], values_[i + 1]) : values_[i];
    }
  }
  const double position = probability * static_cast<double>(values_.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const double fraction = position - static_cast<double>(below);
  return fraction == 0 ? values_[below] : std::lerp(values_[below], values_[below + 1], fraction);
}

double FitSample::mean() const {
  return least() == most() ? least() : mean_of([](double x) { return x; });
}

double FitSample::deviation_about(double centre) const {
  const double unit = std::max(most() - centre, centre - least());
  if (unit == 0) {
    return 0;
  }
  return unit * std::sqrt(mean_of([=](double x) { return square((x - centre) / unit); }));
}

FitSample FitSample::distances_from(double origin) const {
  std::vector<double> distances(values_.size());
  std::transform(values_.begin(), values_.end(), distances.begin(),
                 [=](double x) { return std::abs(x - origin); });
  if (!weights_.empty()) {
    return FitSample(std::move(distances), weights_);
  }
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
  return FitSample(std::move(logs), weights_);
}

}  // namespace relent::detail::inline fit
