#include "estimators/samples/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace relent::detail::inline samples {

Unseen unseen_part(std::span<const double> log_ratios, std::span<const double> weights,
                   double other_mass) {
  double total = 0;
  std::vector<std::pair<double, double>> points;
  for (std::size_t i = 0; i < log_ratios.size(); ++i) {
    total += weights[i];
    if (log_ratios[i] > 1) {
      points.emplace_back(log_ratios[i], weights[i]);
    }
  }
  std::sort(points.begin(), points.end(), std::greater());
  Unseen unseen;
  double mass = 0;
  double sum = 0;
  double border = 0;
  for (const auto& [log_ratio, weight] : points) {
    mass += weight / total * std::exp(-log_ratio);
    if (mass > other_mass) {
      break;
    }
    unseen.share += weight / total;
    sum += weight / total * log_ratio;
    // No ratio beyond 1 / other_mass can be seen, even if every point has one.
    border = std::min(log_ratio, -std::log(other_mass));
  }
  unseen.excess = sum - border * unseen.share;
  return unseen;
}

Warning poor_overlap(Source source, double share) {
  return {"poor_overlap",
          "About " + format_number(std::max(std::round(100 * share), 1.0)) + "% of " +
              name_of(source) + " lies where " + name_of(opposite(source)) +
              " has next to no rows, so the true value may be far larger, or infinite."};
}

}  // namespace relent::detail::inline samples
