#include "estimators/partition/quantile_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "math/batch.hpp"

namespace relent::detail::inline partition {
namespace {

constexpr std::array tail_probabilities{1e-9, 1e-3, 0.1};

std::vector<Point> empirical_quantile_grid(const Model& leaf) {
  constexpr Index draws = 4096;
  // Close enough together that a second mode with 2% of the mass gets quantiles of its own.
  constexpr Index spacing = 32;
  const auto is_kept = [](Index rank, Index last) {
    return rank % spacing == 0 || std::min(rank, last - rank) < 8;
  };
  std::vector<double> levels;
  for (Index i = 0; i <= draws && leaf.draws_by_inversion(); ++i) {
    if (is_kept(i, draws)) {
      levels.push_back(static_cast<double>(i + 1) / (draws + 2));
    }
  }
  std::vector<double> x = levels.empty() ? leaf.rvs(draws + 1, /*seed=*/0) : leaf.icdf(levels);
  std::erase_if(x, [](double value) { return !std::isfinite(value); });
  std::sort(x.begin(), x.end());
  std::vector<Point> quantiles;
  for (Index i = 0; i < std::ssize(x); ++i) {
    if (!levels.empty() || is_kept(i, std::ssize(x) - 1)) {
      quantiles.push_back(exactly(x[i]));
    }
  }
  return quantiles.empty() ? std::vector{exactly(0)} : quantiles;
}

}  // namespace

std::vector<Point> quantile_grid(const Model& leaf) {
  // A user's class may have several modes, which a few quantiles would not show.
  if (!is_all_built_in(leaf) || !leaf.has_tail_quantile()) {
    std::vector<Point> quantiles = empirical_quantile_grid(leaf);
    if (leaf.has_tail_quantile()) {
      quantiles.insert(quantiles.begin(), leaf.tail_quantile(tail_probabilities[0], Tail::lower));
      quantiles.push_back(leaf.tail_quantile(tail_probabilities[0], Tail::upper));
    }
    return quantiles;
  }
  std::vector<Point> quantiles(2 * tail_probabilities.size() + 1);
  for (std::size_t i = 0; i < tail_probabilities.size(); ++i) {
    quantiles[i] = leaf.tail_quantile(tail_probabilities[i], Tail::lower);
    quantiles[quantiles.size() - 1 - i] = leaf.tail_quantile(tail_probabilities[i], Tail::upper);
  }
  quantiles[tail_probabilities.size()] = leaf.tail_quantile(0.5, Tail::lower);
  return quantiles;
}

std::vector<double> edges_and_kinks(const Model& model) {
  std::vector<double> points = model.kinks();
  for (const Interval& part : model.support_set(0).value_or(SupportSet{})) {
    points.insert(points.end(), {part.lower, part.upper});
  }
  std::erase_if(points, [](double x) { return std::isinf(x); });
  return points;
}

bool may_have_mass(const std::optional<SupportSet>& support, Interval interval) {
  if (!support) {
    return true;
  }
  const auto part = std::partition_point(support->begin(), support->end(), [&](const Interval& s) {
    return s.upper <= interval.lower;
  });
  return part != support->end() && part->lower < interval.upper;
}

}  // namespace relent::detail::inline partition
