// Raftery and Bao (2010) also add components at the ends of local ascents.
#include "estimators/smc/mode_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/constants.hpp"
#include "math/dot_product.hpp"
#include "math/linear_algebra/eigensystem.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline smc {
namespace {

/// A point is missed if its log weight is so far above the mean weight's.
constexpr double missed_log_weight = 3;
/// A mode with less of the mass than the exponential of this is of no account.
constexpr double least_log_mass = -12;

/// The log of the integral of a normal curve of height 1, from its covariance's Cholesky factor.
double log_volume(const SquareMatrix& factor) {
  double sum = 0;
  for (Index c = 0; c < factor.size(); ++c) {
    sum += log_sqrt_two_pi + std::log(factor(c, c));
  }
  return sum;
}

double lower_entry(const SquareMatrix& factor, Index row, Index column) {
  return column <= row ? factor(row, column) : 0;
}

}  // namespace

void ModeSearch::remember(const Evaluated& draws, Index most) {
  if (axes_.empty()) {
    axes_.resize(draws.y.dimension());
    in_parallel(draws.y.dimension(), [&](Index c) {
      const Quartiles spread =
          quartiles_of({draws.y[c], draws.y[c] + draws.y.size()}).value_or(Quartiles{});
      const bool has_walls = density_.is_logit(c);
      const double range = spread.range > 0 ? spread.range : 1;
      axes_[c] = {has_walls, has_walls ? 2 * std::tanh(range / 4) : range};
    });
  }
  std::vector<Index> kept;
  for (Index i = 0; i < draws.y.size() && std::ssize(kept) < most; ++i) {
    if (draws.log_density[i] > -infinity) {
      kept.push_back(i);
      heights_.push_back(draws.log_density[i] + draws.log_jacobian[i]);
    }
  }
  points_.append(draws.y.picked(kept));
}

Vector ModeSearch::heights_at(Cloud y, TargetRun& run) const {
  Evaluated found = density_.at(std::move(y), run);
  std::ranges::transform(found.log_density, found.log_jacobian, found.log_density.begin(),
                         std::plus());
  return std::move(found.log_density);
}

void ModeSearch::measure_from(const CurvedNormal& component) {
  for_each_block(points_.size(), [&](Index start, Index n) {
    // Far from its centre, a mode is more like a normal in w than in y.
    Cloud linear = points_.slice(start, n);
    for (Index c = 0; c < linear.dimension(); ++c) {
      const ClimbAxis& axis = axes_[c];
      const double centre = axis.w_of(component.mean()[c]);
      std::for_each(linear[c], linear[c] + linear.size(), [&](double& y) {
        y = component.mean()[c] + (axis.w_of(y) - centre) * axis.slope(centre);
      });
    }
    const Cloud z = component.whitened(std::move(linear));
    Vector halves(z.size());
    for (Index c = 0; c < z.dimension(); ++c) {
      std::transform(z[c], z[c] + z.size(), halves.begin(), halves.begin(),
                     [](double x, double sum) { return sum + x * x / 2; });
    }
    std::transform(&falls_[start], &falls_[start] + n, halves.begin(), &falls_[start],
                   [](double a, double b) { return std::min(a, b); });
  });
}

/// Every other climber takes the next of the start's draws. The rest take the point that is highest
/// for its distance from the known modes.
Climber ModeSearch::next_climber() {
  Index chosen = started_ / 2 % points_.size();
  if (started_++ % 2 == 0) {
    const double top = *std::ranges::max_element(heights_);
    const auto typical = static_cast<double>(points_.dimension() + 10);
    double least = infinity;
    for (Index i = 0; i < points_.size(); ++i) {
      if (const double ratio = (top - heights_[i] + typical) / (falls_[i] + typical);
          ratio < least) {
        least = ratio;
        chosen = i;
      }
    }
  }
  heights_[chosen] = -infinity;
  const Cloud point = points_.slice(chosen, 1);
  return {{point[0], point[0] + point.dimension()}, axes_};
}

/// Takes second differences along the columns of `factor`, the root of the climber's own estimate.
/// A direction that is flat or convex gets 3 times that estimate's deviation.
SquareMatrix ModeSearch::laplace_covariance(const Climber& climber, const SquareMatrix& factor,
                                            TargetRun& run) const {
  constexpr double step = 0.5;
  const Index d = factor.size();
  const auto pair = [=](Index a, Index b) {
    return d + std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b);
  };
  Cloud y(d, pair(d - 1, d - 1) + 1);
  if (run.evaluated + y.size() > end_) {
    return climber.covariance();
  }
  const Vector peak = climber.position();
  for (Index c = 0; c < d; ++c) {
    for (Index a = 0; a < d; ++a) {
      y[c][a] = peak[c] + step * lower_entry(factor, c, a);
      for (Index b = 0; b <= a; ++b) {
        y[c][pair(a, b)] = y[c][a] + step * lower_entry(factor, c, b);
      }
    }
  }
  const Vector f = heights_at(std::move(y), run);
  if (!std::isfinite(total_of(f))) {
    return climber.covariance();
  }
  const Eigensystem curvatures = eigensystem(SquareMatrix::of(d, [&](Index a, Index b) {
    return ((f[a] - climber.height()) - (f[pair(a, b)] - f[b])) / square(step);
  }));
  const SquareMatrix root = SquareMatrix::of(d, [&](Index c, Index k) {
    return dot_product(c + 1, factor.data() + c * d, curvatures.vectors.data() + k * d) /
           std::sqrt(std::max(curvatures.values[k], 1.0 / 9));
  });
  return SquareMatrix::of(d, [&](Index a, Index b) {
    return dot_product(d, root.data() + a * d, root.data() + b * d);
  });
}

double ModeSearch::log_missed_mass(const CurvedMixture& candidate, const CurvedMixture& mixture,
                                   TargetRun& run) {
  constexpr Index count = 64;
  const Cloud y = candidate.draws(count, stream_);
  const Vector own = candidate.log_densities(y);
  const Vector known = mixture.log_densities(y);
  Vector logs = heights_at(y, run);
  for (Index i = 0; i < count; ++i) {
    const double height = logs[i] - log_mass_;
    logs[i] = height - known[i] > missed_log_weight ? height - own[i] : -infinity;
  }
  return normalise_logs(logs) - std::log(count);
}

void ModeSearch::add_if_missed(const Climber& climber, CurvedMixture& mixture, TargetRun& run) {
  const double log_peak = climber.height() - log_mass_;
  Cloud peak(points_.dimension(), 1);
  std::ranges::copy(climber.position(), peak[0]);
  const std::optional<SquareMatrix> rough = cholesky(climber.covariance());
  if (!rough || !(log_peak - mixture.log_densities(peak)[0] > missed_log_weight) ||
      log_peak + log_volume(*rough) < least_log_mass) {
    return;
  }
  const CurvedNormal component(climber.position(),
                               cholesky(laplace_covariance(climber, *rough, run)).value_or(*rough));
  const double log_missed = log_missed_mass({{component}, {1}, {1}}, mixture, run);
  if (log_missed < least_log_mass) {
    return;
  }
  const double log_growth = log_add_exp(0, log_missed);
  const double mass = -std::expm1(-log_growth);
  const double share = std::clamp(mass, 0.1, 0.5);
  log_mass_ += log_growth;
  std::ranges::for_each(mixture.masses, [=](double& m) { m = std::max(m * (1 - mass), 1e-9); });
  std::ranges::for_each(mixture.shares, [=](double& s) { s *= 1 - share; });
  mixture.components.push_back(component);
  mixture.masses.push_back(mass);
  mixture.shares.push_back(share);
  measure_from(component);
}

double ModeSearch::extend(CurvedMixture& mixture, double log_mass, Index allowance,
                          TargetRun& run) {
  const Index each = points_.dimension() + 1;
  const Index steps = allowance / each;
  const Index count = steps < 40 ? 0 : std::max<Index>(steps / (40 + each), 1);
  log_mass_ = log_mass;
  end_ = run.evaluated + allowance;
  falls_.assign(points_.size(), infinity);
  for (const CurvedNormal& component : mixture.components) {
    measure_from(component);
  }
  while (std::ssize(climbers_) < count) {
    climbers_.push_back(next_climber());
  }
  // A climber that ends is replaced at once, so rounding cannot change the number of evaluations.
  while (count > 0 && run.evaluated + count * each <= end_ && !run.stopped()) {
    Cloud y(points_.dimension(), count * each);
    for (Index k = 0; k < count; ++k) {
      climbers_[k].ask(y, k * each);
    }
    const Vector heights = heights_at(std::move(y), run);
    for (Index k = 0; k < count; ++k) {
      if (!climbers_[k].is_done()) {
        climbers_[k].tell(&heights[k * each]);
      }
      // One that ends with the allowance waits for the next search.
      if (climbers_[k].is_done() && run.evaluated < end_) {
        add_if_missed(climbers_[k], mixture, run);
        climbers_[k] = next_climber();
      }
    }
  }
  return -std::expm1(log_mass - log_mass_);
}

}  // namespace relent::detail::inline smc
