#include "estimators/proposal/pilot.hpp"

#include <algorithm>
#include <cmath>

#include "math/batch.hpp"

namespace relent::detail::inline proposal {

PilotDraws::PilotDraws(const Pair& pair) : pair_(pair) {
  constexpr Index n = 64;
  PointBuffer buffer(pair.p.dimension(), n);
  Points points = buffer.first(n);
  RandomStream stream(0);
  for (const Source source : sources) {
    Batch own;
    Batch other;
    pair[source].draw(stream, points);
    pair[source].log_density(points, own.first(n));
    pair[opposite(source)].log_density(points, other.first(n));
    for (Index i = 0; i < n; ++i) {
      log_ratios_[static_cast<int>(source)].push_back(own[i] == other[i] ? 0 : own[i] - other[i]);
    }
  }
}

bool PilotDraws::is_near() const {
  const auto is_small = [](double r) { return std::abs(r) < 0.3; };
  return std::ranges::all_of(log_ratios_[0], is_small) &&
         std::ranges::all_of(log_ratios_[1], is_small);
}

double PilotDraws::affinity(double alpha) const {
  double sum = 0;
  for (const Source source : sources) {
    const double own = source == Source::p ? alpha : 1 - alpha;
    for (const double r : log_ratios_[static_cast<int>(source)]) {
      sum += 1 / (std::exp((1 - own) * r) + std::exp(-own * r));
    }
  }
  return sum / static_cast<double>(log_ratios_[0].size());
}

std::vector<Target> PilotDraws::hard_targets(const Formula& formula) const {
  std::vector<Target> targets;
  // Draws from both sides estimate an affinity A with a relative variance of at most 2 / A.
  if (const std::optional<double> order = formula.affinity_order();
      order && *order < 1 && affinity(*order) < 0.05) {
    targets.emplace_back(Target{Source::p, *order}).find_peaks(pair_, 1);
  }
  for (const Source source : sources) {
    const Growth growth = formula.growth(source);
    if (growth.is_bounded()) {
      continue;
    }
    std::vector<double> sizes = log_ratios_[static_cast<int>(source)];
    std::ranges::transform(sizes, sizes.begin(), [](double r) { return std::abs(r); });
    const auto median = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, median);
    Target target{source, 1 + growth.rate};
    target.find_peaks(pair_, *median + 1e-12);
    if (growth.rate > 0 || !target.peaks.empty()) {
      targets.push_back(std::move(target));
    }
  }
  return targets;
}

}  // namespace relent::detail::inline proposal
