#include "estimators/proposal/target.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "math/constants.hpp"

namespace relent::detail::inline proposal {
namespace {

/// Increasing points that resolve every component of two univariate models, far into its tails.
std::vector<double> grid_of(const Pair& marginals) {
  constexpr std::size_t most_components = 16;
  constexpr std::array probabilities{0.3, 0.03, 1e-3, 1e-5, 1e-8, 1e-12, 1e-25, 1e-80, 1e-300};
  std::vector<double> x;
  for (const Source source : sources) {
    const std::vector<const Model*> components = flattened_components(marginals[source]);
    const std::size_t count = std::min(components.size(), most_components);
    for (std::size_t k = 0; k < count; ++k) {
      const Model& component = *components[k * components.size() / count];
      for (std::size_t i = 0; i < probabilities.size() && is_all_built_in(component); ++i) {
        x.insert(x.end(), {component.tail_quantile(probabilities[i], Tail::lower).x(),
                           component.tail_quantile(probabilities[i], Tail::upper).x()});
      }
    }
  }
  std::erase_if(x, [](double each) { return !(std::abs(each) < 1e300); });
  std::ranges::sort(x);
  x.erase(std::unique(x.begin(), x.end()), x.end());
  return x;
}

}  // namespace

double Target::log_value(double log_p, double log_q) const {
  const double own = source == Source::p ? log_p : log_q;
  const double other = source == Source::p ? log_q : log_p;
  // So far out, a density of 0 may be only an overflow of its logarithm.
  if (!std::isfinite(own) || !(other < infinity) || (other == -infinity && own < -700)) {
    return -infinity;
  }
  return own + (power == 1 ? std::log1p(std::max(own - other, 0.0)) : (power - 1) * (own - other));
}

void Target::find_peaks(const Pair& pair, double typical_log_ratio) {
  // A log ratio that is quadratic in a normal variable is this far above its median with a
  // probability of 1e-20.
  const double rare_log_ratio = 200 * typical_log_ratio;
  // A part of the integrand that is smaller than this is below the error of any run.
  const double least_log_mass = std::log(1e-8 * typical_log_ratio);
  for (Index c = 0; c < pair.p.dimension(); ++c) {
    const SharedModel p = pair.p.marginal_of(c);
    const SharedModel q = pair.q.marginal_of(c);
    if (!p || !q || p->space_of(0) == Space::discrete || are_identical(*p, *q)) {
      continue;
    }
    const std::vector<double> grid = grid_of({*p, *q});
    std::vector<double> middles;
    for (std::size_t i = 1; i < grid.size(); ++i) {
      middles.push_back(std::midpoint(grid[i - 1], grid[i]));
    }
    const std::vector<double> log_p = p->log_pdf(middles);
    const std::vector<double> log_q = q->log_pdf(middles);
    // Entry i is for the cell that ends at grid[i], so each cell has two neighbours.
    std::vector<double> log_masses(middles.size() + 2, -infinity);
    for (std::size_t i = 0; i < middles.size(); ++i) {
      const double own = (source == Source::p ? log_p : log_q)[i];
      const double log_ratio = own - (source == Source::p ? log_q : log_p)[i];
      const double log_g = power != 1                   ? log_value(log_p[i], log_q[i])
                           : log_ratio > rare_log_ratio ? own + std::log(std::min(log_ratio, 1e308))
                                                        : -infinity;
      log_masses[i + 1] = log_g + std::log(grid[i + 1] - grid[i]);
    }
    const double least = power == 1 ? least_log_mass : std::ranges::max(log_masses) - 15;
    for (std::size_t i = 1; i <= middles.size(); ++i) {
      if (log_masses[i] >= least && log_masses[i] > log_masses[i - 1] &&
          log_masses[i] >= log_masses[i + 1]) {
        peaks.push_back({c, {grid[i - 1], grid[i]}, log_masses[i]});
      }
    }
  }
  std::ranges::stable_sort(peaks, std::greater(), &MarginalPeak::log_mass);
}

}  // namespace relent::detail::inline proposal
