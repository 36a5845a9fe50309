// Population Monte Carlo with clipped weights (Koblents and Míguez 2015). While the weights are
// degenerate, the covariance is taken about the old mean, as in CMA-ES. The steps then grow
// geometrically, so a peak that is a million deviations away takes about twenty of them.
#include "estimators/proposal/moment_matching.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/linear_algebra/cholesky.hpp"
#include "math/scalar.hpp"
#include "relent/composite.hpp"
#include "relent/multivariate.hpp"

namespace relent::detail::inline proposal {
namespace {

/// Draws of unconstrained vectors, a coordinate to a row, with the log of the target over the
/// density that they came from.
struct Population {
  Matrix y;
  std::vector<double> log_weights{};
};

Population draw_population(const Pair& pair, const CommonSupport& space, const Target& target,
                           const AnyDistribution& density, const AnyDistribution* rest, Index size,
                           RandomStream& stream) {
  Population population{Matrix(space.dimension())};
  PointBuffer x_buffer(pair.p.dimension());
  PointBuffer y_buffer(space.dimension(), x_buffer.capacity());
  for_each_piece(size, x_buffer.capacity(), [&](Index /*start*/, Index n) {
    Points x = x_buffer.first(n);
    Points y = y_buffer.first(n);
    density.draw(stream, y);
    for (Index k = 0; k < space.dimension(); ++k) {
      population.y[k].insert(population.y[k].end(), y.values(k).begin(), y.values(k).end());
    }
    Batch log_jacobian;
    Batch log_p;
    Batch log_q;
    Batch log_own;
    Batch log_rest;
    space.place(y, x, log_jacobian);
    pair.p.log_density(x, log_p.first(n));
    pair.q.log_density(x, log_q.first(n));
    density.log_density(y, log_own.first(n));
    if (rest != nullptr) {
      rest->log_density(y, log_rest.first(n));
    }
    for (Index i = 0; i < n; ++i) {
      const double log_density =
          rest != nullptr ? log_sum_exp(std::array{log_own[i], log_rest[i]}) : log_own[i];
      const double log_weight =
          target.log_value(log_p[i], log_q[i]) + log_jacobian[i] - log_density;
      population.log_weights.push_back(std::isnan(log_weight) ? -infinity : log_weight);
    }
  });
  return population;
}

/// Weights that sum to 1, with those above `log_ceiling` lowered to it.
std::vector<double> normalised(std::vector<double> log_weights, double log_ceiling) {
  std::ranges::for_each(log_weights,
                        [=](double& each) { each = std::min(each - log_ceiling, 0.0); });
  std::vector<double> weights(log_weights.size());
  exp_each(std::ssize(weights), log_weights.data(), weights.data());
  const double total = std::reduce(weights.begin(), weights.end());
  std::ranges::for_each(weights, [=](double& each) { each /= total; });
  return weights;
}

/// Replaces the moments by weighted ones. A part of the old covariance stays, so that a few points
/// cannot make it singular.
void update_moments(Matrix y, const std::vector<double>& weights, bool about_old_mean,
                    NormalFit& fit) {
  constexpr double kept = 0.15;
  for (std::size_t a = 0; a < y.size(); ++a) {
    const double mean = std::inner_product(weights.begin(), weights.end(), y[a].begin(), 0.0);
    const double centre = about_old_mean ? fit.mean[a] : mean;
    fit.mean[a] = mean;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      y[a][i] = (y[a][i] - centre) * std::sqrt(weights[i]);
    }
    for (std::size_t b = 0; b <= a; ++b) {
      const double fresh = std::transform_reduce(y[a].begin(), y[a].end(), y[b].begin(), 0.0);
      fit.covariance[b][a] = fit.covariance[a][b] =
          kept * fit.covariance[a][b] + (1 - kept) * fresh;
    }
    // A normal cannot be narrower than the doubles around its mean, or than its Cholesky factor.
    fit.covariance[a][a] = fit.covariance[a][a] * (1 + 1e-11) + square(1e-14 * mean) + 1e-200;
  }
}

}  // namespace

double log_sum_exp(std::span<const double> x) {
  const double largest = std::ranges::max(x);
  double sum = 0;
  for (const double each : x) {
    sum += std::exp(each - largest);
  }
  return std::isinf(largest) ? largest : largest + std::log(sum);
}

AnyDistribution mixture_of_fits(std::span<const NormalFit> fits, std::span<const double> weights) {
  std::vector<double> shares;
  std::vector<AnyDistribution> normals;
  for (std::size_t k = 0; k < fits.size(); ++k) {
    // In many dimensions, a normal that is much wider has no mass in common with the fit.
    const double inflation = 1 + 16 / static_cast<double>(fits[k].mean.size() + 1);
    Matrix wider = fits[k].covariance;
    for (std::vector<double>& row : wider) {
      std::ranges::for_each(row, [=](double& each) { each *= inflation; });
    }
    shares.insert(shares.end(), {0.75 * weights[k], 0.25 * weights[k]});
    normals.insert(normals.end(), {MultivariateNormal(fits[k].mean, fits[k].covariance),
                                   MultivariateNormal(fits[k].mean, wider)});
  }
  return Mixture(shares, normals);
}

NormalFit match_moments(const Pair& pair, const CommonSupport& space, const Target& target,
                        NormalFit start, const AnyDistribution* rest, RandomStream& stream) {
  constexpr int most_steps = 150;
  constexpr int patience = 6;
  // A covariance from N points adds about d^2 / 2N to the variance of the log weights.
  const Index size = std::max<Index>(192, 4 * space.dimension() * space.dimension());
  NormalFit fit = std::move(start);
  fit.log_mass = -infinity;
  double best = -infinity;
  for (int step = 0, stalled = 0, matched = 0;
       step < most_steps && stalled < patience && matched < 2; ++step) {
    const Population population = draw_population(
        pair, space, target, mixture_of_fits({&fit, 1}, std::array{1.0}), rest, size, stream);
    const double log_sum = log_sum_exp(population.log_weights);
    fit.log_mass = log_sum - std::log(static_cast<double>(size));
    // No finite peak of built-in densities that a double resolves is nearly this high.
    if (fit.log_mass > 1e60 || (fit.log_mass > 1e6 && step == most_steps - 1)) {
      fit.log_mass = infinity;
      return fit;
    }
    stalled = fit.log_mass > best + 1 + 1e-14 * std::abs(fit.log_mass) ||
                      (best == -infinity && fit.log_mass > best)
                  ? 0
                  : stalled + 1;
    best = std::max(best, fit.log_mass);
    std::vector<double> ranked = population.log_weights;
    std::erase(ranked, -infinity);
    if (ranked.empty()) {
      for (std::size_t k = 0; k < fit.mean.size(); ++k) {
        fit.covariance[k][k] *= 16;
      }
      continue;
    }
    std::vector<double> weights = normalised(population.log_weights, std::ranges::max(ranked));
    const double effective_size =
        1 / std::transform_reduce(weights.begin(), weights.end(), weights.begin(), 0.0);
    const bool is_degenerate = effective_size < static_cast<double>(size) / 8;
    if (is_degenerate) {
      const auto ceiling = ranked.begin() + std::min(size / 8, std::ssize(ranked) - 1);
      std::ranges::nth_element(ranked, ceiling, std::greater());
      weights = normalised(population.log_weights, *ceiling);
    }
    matched = effective_size > static_cast<double>(size) / 4 ? matched + 1 : 0;
    NormalFit next = fit;
    update_moments(population.y, weights, is_degenerate, next);
    const auto entry = [&](Index a, Index b) {
      return next.covariance[a][b] * (a == b ? 1 - 5e-12 : 1);
    };
    if (!cholesky(SquareMatrix::of(space.dimension(), entry))) {
      break;
    }
    fit = std::move(next);
  }
  return fit;
}

}  // namespace relent::detail::inline proposal
