#include "math/tail_index.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "math/constants.hpp"

namespace relent::detail::inline math {
namespace {

/// The likeliest shape when -shape / scale is `theta`.
double profile_shape(std::span<const double> excesses, double theta) {
  double sum = 0;
  for (const double x : excesses) {
    sum += std::log1p(-theta * x);
  }
  return sum / static_cast<double>(excesses.size());
}

// Zhang and Stephens (2009): the mean of theta over a grid, weighted by the profile likelihood.
double fit_shape(std::span<const double> ascending) {
  const auto n = static_cast<double>(ascending.size());
  const int grid = 30 + static_cast<int>(std::sqrt(n));
  const double quartile = ascending[ascending.size() / 4];
  double best = -infinity;
  double total = 0;
  double weighted = 0;
  for (int j = 0; j < grid; ++j) {
    const double theta = 1 / ascending.back() + (1 - std::sqrt(grid / (j + 0.5))) / (3 * quartile);
    const double shape = profile_shape(ascending, theta);
    const double log_likelihood = n * (std::log(-theta / shape) - shape - 1);
    if (std::isfinite(log_likelihood)) {
      const double earlier = std::exp(std::min(best - log_likelihood, 0.0));
      best = std::max(best, log_likelihood);
      const double weight = std::exp(log_likelihood - best);
      total = total * earlier + weight;
      weighted = weighted * earlier + weight * theta;
    }
  }
  return total > 0 ? profile_shape(ascending, weighted / total) : infinity;
}

double hill_estimate(std::span<const double> ascending) {
  const std::size_t count = std::max<std::size_t>(ascending.size() / 6, 5);
  const double base = ascending[ascending.size() - count - 1];
  double sum = 0;
  for (const double x : ascending.last(count)) {
    sum += std::log(x / base);
  }
  return base > 0 ? sum / static_cast<double>(count) : 0;
}

}  // namespace

std::optional<TailIndex> fit_tail_index(std::vector<double> values) {
  constexpr Index fewest = 10;
  const auto n = static_cast<double>(values.size());
  const auto count = static_cast<Index>(std::min(n / 5, 3 * std::sqrt(n)));
  if (count < fewest) {
    return std::nullopt;
  }
  std::nth_element(values.begin(), values.begin() + count, values.end(), std::greater<>());
  const double threshold = values[count];
  values.resize(count);
  // Values that differ from the threshold by rounding alone are ties, not a tail.
  std::erase_if(values, [=](double x) { return x <= threshold + 1e-12 * std::abs(threshold); });
  std::sort(values.begin(), values.end());
  const Index points = std::ssize(values);
  if (points < fewest) {
    return std::nullopt;
  }
  if (values.back() == infinity) {
    return TailIndex{infinity, points, infinity};
  }
  const double hill_shape = hill_estimate(values);
  const double unit = values[values.size() / 2] - threshold;
  std::for_each(values.begin(), values.end(), [=](double& x) { x = (x - threshold) / unit; });
  return TailIndex{fit_shape(values), points, hill_shape};
}

}  // namespace relent::detail::inline math
