#include "estimators/log_ratio/logistic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/arrays.hpp"
#include "math/dot_product.hpp"
#include "math/linear_algebra/cholesky.hpp"
#include "math/matrix_product.hpp"

namespace relent::detail::inline log_ratio {

std::vector<double> probabilities_of(std::vector<double> log_odds) {
  std::ranges::for_each(log_odds, [](double& x) { x = std::clamp(-x, -40.0, 40.0); });
  exp_each(std::ssize(log_odds), log_odds.data(), log_odds.data());
  std::ranges::for_each(log_odds, [](double& x) { x = 1 / (1 + x); });
  return log_odds;
}

double log_loss(const std::vector<double>& log_odds, const std::vector<double>& labels,
                const std::vector<double>& weights) {
  std::vector<double> terms(log_odds.size());
  std::ranges::transform(log_odds, terms.begin(), [](double x) { return std::abs(x); });
  terms = probabilities_of(std::move(terms));
  log_abs_each(std::ssize(terms), terms.data(), terms.data());
  double loss = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    loss += weights[i] * (std::max((1 - 2 * labels[i]) * log_odds[i], 0.0) - terms[i]);
  }
  return loss;
}

std::vector<double> LogisticProblem::log_odds(const std::vector<double>& coefficients) const {
  std::vector<double> sums(labels.size());
  for (std::size_t k = 0; k < coefficients.size(); ++k) {
    std::transform(sums.begin(), sums.end(), &features[k * sums.size()], sums.begin(),
                   [factor = coefficients[k]](double sum, double x) { return sum + factor * x; });
  }
  return sums;
}

std::vector<double> LogisticProblem::solve(std::vector<double> start) const {
  const Index n = std::ssize(labels);
  const Index count = std::ssize(precisions);
  std::vector<double> at = std::move(start);
  std::vector<double> odds;
  const auto objective = [&](const std::vector<double>& coefficients) {
    odds = log_odds(coefficients);
    double value = log_loss(odds, labels, weights);
    for (Index k = 0; k < count; ++k) {
      value += precisions[k] * coefficients[k] * coefficients[k] / 2;
    }
    return value;
  };
  double value = objective(at);
  // The Hessian only sets the direction of a step, so floats are enough for it.
  std::vector<float> scaled(n * count);
  std::vector<float> products(count * count);
  for (int iteration = 0; iteration < 30; ++iteration) {
    std::vector<double> residuals = probabilities_of(odds);
    std::vector<double> roots(n);
    for (Index i = 0; i < n; ++i) {
      roots[i] = std::sqrt(weights[i] * std::max(residuals[i] * (1 - residuals[i]), 1e-10));
      residuals[i] = weights[i] * (labels[i] - residuals[i]);
    }
    std::vector<double> gradient(count);
    for (Index k = 0; k < count; ++k) {
      const double* feature = &features[k * n];
      gradient[k] = dot_product(n, residuals.data(), feature) - precisions[k] * at[k];
      std::transform(roots.begin(), roots.end(), feature, &scaled[k * n],
                     [](double root, double x) { return static_cast<float>(root * x); });
    }
    multiply(
        {count, count, n, {scaled.data(), n, 1}, {scaled.data(), 1, n}, products.data(), count});
    const std::optional<SquareMatrix> factor =
        cholesky(SquareMatrix::of(count, [&](Index a, Index b) {
          return a == b ? products[a * count + a] * (1 + 1e-5) + precisions[a]
                        : products[std::max(a, b) * count + std::min(a, b)];
        }));
    if (!factor) {
      break;
    }
    const std::vector<double> step =
        solve_lower_transposed(*factor, solve_lower(*factor, gradient));
    const double before = value;
    for (int halvings = 0; halvings < 10 && value >= before; ++halvings) {
      std::vector<double> trial(count);
      std::ranges::transform(at, step, trial.begin(),
                             [=](double x, double dx) { return x + std::ldexp(dx, -halvings); });
      if (const double found = objective(trial); found < before) {
        value = found;
        at = std::move(trial);
      }
    }
    // The next step would gain about the square of this, in nats over all the rows.
    if (before - value < 0.3) {
      break;
    }
  }
  return at;
}

}  // namespace relent::detail::inline log_ratio
