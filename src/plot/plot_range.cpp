#include "plot/plot_range.hpp"

#include <algorithm>
#include <cmath>

namespace relent::detail::inline plot {

std::vector<double> plot_quantiles(std::span<const double> sorted) {
  const std::size_t steps = std::clamp<std::size_t>(sorted.size() / 2, 1, 200);
  std::vector<double> quantiles(steps + 1);
  for (std::size_t i = 0; i <= steps; ++i) {
    quantiles[i] = sorted[i * (sorted.size() - 1) / steps];
  }
  return quantiles;
}

Interval visible_range(std::span<const double> quantiles) {
  // Each step holds the same mass, so a long one has a low density.
  std::vector<double> steps;
  for (std::size_t i = 1; i < quantiles.size(); ++i) {
    if (quantiles[i] > quantiles[i - 1]) {
      steps.push_back(quantiles[i] - quantiles[i - 1]);
    }
  }
  if (steps.empty()) {
    return {quantiles.front(), quantiles.back()};
  }
  std::ranges::sort(steps);
  const double longest = 50 * steps[(steps.size() - 1) / 2];
  std::size_t first = 0;
  std::size_t last = quantiles.size() - 1;
  while (quantiles[first + 1] - quantiles[first] > longest) {
    ++first;
  }
  while (quantiles[last] - quantiles[last - 1] > longest) {
    --last;
  }
  const double reach = quantiles[last] / 2 - quantiles[first] / 2;
  return {quantiles[first] - quantiles.front() < reach ? quantiles.front() : quantiles[first],
          quantiles.back() - quantiles[last] < reach ? quantiles.back() : quantiles[last]};
}

bool wants_logarithm(std::span<const double> quantiles) {
  const auto [lower, upper] = visible_range(quantiles);
  return lower > 0 && upper > 10 * lower &&
         upper - lower > 14 * (quantiles[quantiles.size() / 2] - lower);
}

}  // namespace relent::detail::inline plot
