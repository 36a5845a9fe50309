#include "distributions/fit/point_masses.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "distributions/model/sample.hpp"

namespace relent::detail::inline fit {

std::string PointMass::describe(const Sample& sample, Index column,
                                const std::string& owner) const {
  return format_number(std::round(100 * share)) + "% of " + column_name(sample, column) + " of " +
         owner + " is exactly " + format_number(value);
}

std::optional<PointMass> find_point_mass(const Sample& sample, Index column) {
  const std::vector<double> values = column_of(sample, column);
  // This many rows are enough to find a mass of 1%.
  const Index stride = 1 + sample.size() / 32'768;
  struct Level {
    double rows = 0;
    double runs = 0;
    double weight = 0;
  };
  std::vector<std::pair<double, Index>> sorted;
  for (Index row = 0; row < sample.size(); row += stride) {
    sorted.emplace_back(values[row], row);
  }
  std::ranges::sort(sorted);
  std::vector<std::pair<double, Level>> levels;
  double total = 0;
  for (const auto& [value, row] : sorted) {
    if (levels.empty() || levels.back().first != value) {
      levels.emplace_back(value, Level());
    }
    Level& level = levels.back().second;
    ++level.rows;
    level.runs += row == 0 || value != values[row - stride] ? 1 : 0;
    level.weight += weight_of(sample, row);
    total += weight_of(sample, row);
  }
  // A Markov chain repeats many of the values at which it stays, so there a run is one visit.
  const bool is_chain = !std::ranges::is_sorted(values) &&
                        !std::ranges::is_sorted(values, std::greater()) &&
                        std::ranges::count_if(levels, [](const auto& level) {
                          return level.second.runs < level.second.rows;
                        }) > 2 + std::ssize(levels) / 10;
  const Index count = std::ssize(levels);
  if (count == 1 && sample.size() > 1) {
    return PointMass{values[0], 1};
  }
  std::optional<PointMass> heaviest;
  constexpr Index window = 11;
  for (Index i = 0; i < count && count >= 5; ++i) {
    const auto visits = [&](Index at) {
      return at < 0 || at >= count ? 0 : is_chain ? levels[at].second.runs : levels[at].second.rows;
    };
    const Index first = std::clamp<Index>(i - window / 2, 0, std::max<Index>(count - window, 0));
    double usual = -visits(i);
    for (Index j = first; j < first + window; ++j) {
      usual += visits(j);
    }
    usual /= static_cast<double>(std::min(count, window) - 1);
    // Copies of rows come in widely varying numbers. An end is where censoring and codes put a
    // mass.
    double most = 0;
    for (Index j = i - 2 * window; j <= i + 2 * window && i > 0 && i + 1 < count; ++j) {
      most = std::max(most, j == i ? 0 : visits(j));
    }
    const double share = levels[i].second.weight / total;
    // The counts of rounded values are Poisson about a smooth curve.
    if (visits(i) >= std::max({5 * usual, usual + 5 * std::sqrt(usual), 4 * visits(i - 1),
                               4 * visits(i + 1), 3 * most}) &&
        share >= (heaviest ? heaviest->share : 0.01)) {
      heaviest = {levels[i].first, share};
    }
  }
  return heaviest;
}

}  // namespace relent::detail::inline fit
