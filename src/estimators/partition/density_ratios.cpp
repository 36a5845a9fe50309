#include "estimators/partition/density_ratios.hpp"

#include <algorithm>
#include <cmath>

#include "divergence/log_ratio.hpp"
#include "estimators/partition/quantile_grid.hpp"
#include "math/arrays.hpp"

namespace relent::detail::inline partition {
namespace {

/// Below this size, log densities neither overflow nor round by enough to invent a peak.
constexpr double huge_log_density = 1e12;
/// An integrand that is linear in the log ratio has any larger ratio moved into its mass.
constexpr double greatest_linear_ratio = 1e150;
/// A log integrand that passes this is taken to overflow, as it does a little further on.
constexpr double greatest_log_integrand = 1e300;

}  // namespace

DensityRatios::DensityRatios(const Task& task, bool drops_infinite_ratios)
    : pair_(task.pair),
      edges_(task.pair),
      growths_{task.formula().growth(Source::p), task.formula().growth(Source::q)},
      is_known_finite_(task.variance != Finiteness::unknown),
      drops_infinite_ratios_(drops_infinite_ratios) {}

double DensityRatios::depth_at(const Model& model, const Point& point) {
  const auto [found, is_new] = tails_.try_emplace(&model);
  if (is_new && model.dimension() == 1 && model.space_of(0) != Space::discrete &&
      is_all_built_in(model)) {
    for (const Model* leaf : flattened_components(model)) {
      found->second.emplace_back(*leaf);
    }
  }
  double least = infinity;
  for (OverflowedTail& tail : found->second) {
    least = std::min(least, tail.depth_at(point));
  }
  return least;
}

void DensityRatios::mend_huge_ratio(const Pair& parts, const Points& points, Index i) {
  double& ratio = log_ratio_[i];
  double& mass = log_mass_[i];
  const Source larger = ratio > 0 ? Source::p : Source::q;
  const Growth growth = growths_[static_cast<int>(larger)];
  const double size = std::abs(ratio);
  const auto set = [&](double new_size, double new_mass) {
    ratio = std::copysign(new_size, ratio);
    mass = new_mass;
  };
  if (growth.rate > 0) {
    const double height = mass + growth.rate * size;
    // An overflowed density is known to outweigh the other only if that is far from overflow.
    const bool is_known = size < infinity || (is_known_finite_ && mass > -1e290);
    if (is_known && height > greatest_log_integrand) {
      set(infinity, 0);
      return;
    }
    // Where tails balance, the height is what rounding leaves of two huge terms.
    if (mass < -huge_log_density && std::abs(height) < -mass / huge_log_density) {
      set(0, -infinity);
      dropped_.set(i);
    }
  } else if (growth.linear && size > greatest_linear_ratio && (mass < -600 || size == infinity)) {
    const double depth = size < infinity ? std::log(size)
                                         : depth_at(parts[opposite(larger)],
                                                    point_at(points.detail_columns()[0], i));
    if (depth < infinity) {
      set(greatest_linear_ratio, mass + (depth - std::log(greatest_linear_ratio)));
      rescaled_.set(i);
    }
  }
  if (std::isinf(ratio) && !growth.is_bounded() && drops_infinite_ratios_ && mass < -40) {
    set(0, -infinity);
    dropped_.set(i);
  }
}

bool DensityRatios::compare(const Pair& parts, const Points& points, const double* log_weight) {
  const Index n = points.size();
  bool is_valid = true;
  bool may_be_huge = false;
  for (const Source source : sources) {
    const std::span<double> logs = log_densities_[static_cast<int>(source)].first(n);
    edges_.log_density(parts[source], points, logs);
    const double sum = weighted_sum(n, logs.data(), 1);
    may_be_huge = may_be_huge || (!(std::abs(sum) < huge_log_density) &&
                                  !growths_[static_cast<int>(opposite(source))].is_bounded());
    is_valid = is_valid &&
               (sum < infinity || std::ranges::all_of(logs, [](double x) { return x < infinity; }));
  }
  compare_densities(n, log_densities_[0], log_densities_[1], log_weight, log_ratio_, log_mass_);
  dropped_.reset();
  rescaled_.reset();
  for (Index i = 0; may_be_huge && i < n; ++i) {
    if (std::abs(log_ratio_[i]) > 0 && std::isfinite(log_mass_[i])) {
      mend_huge_ratio(parts, points, i);
    }
  }
  return is_valid;
}

void DensityRatios::evaluate(const Points& points, const double* log_weight) {
  if (compare(pair_, points, log_weight)) {
    return;
  }
  for (const Source source : sources) {
    for (Index i = 0; i < points.size(); ++i) {
      const double value = log_density(source)[i];
      if (value == infinity && pair_.p.space_of(0) != Space::discrete) {
        // Bisection has landed on a pole that a user's class does not declare. It has no mass.
        log_densities_[0][i] = log_densities_[1][i] = log_mass_[i] = -infinity;
        log_ratio_[i] = 0;
      } else if (!(value < infinity)) {
        refuse_log_density(source, value, points, i, "");
      }
    }
  }
}

}  // namespace relent::detail::inline partition
