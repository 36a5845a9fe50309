#pragma once

#include <vector>

#include "relent/tensor.hpp"

namespace relent::detail::inline training {

/// The trainer's default likelihood, for one epoch. It sums squared errors to learn the variance.
class GaussianLikelihood {
 public:
  /// `variance` is float64, with an element for each element of a target.
  explicit GaussianLikelihood(const Tensor& variance);

  /// The starting noise variance: 1% of the targets' variance, since a network that first takes the
  /// signal for noise collapses to its prior.
  static Tensor initial_variance(const Tensor& targets);

  /// Minus the log-likelihood, summed over a batch.
  Tensor nll(const Tensor& output, const Tensor& targets);

  /// The next noise variance: moved in logs, by 1 - 0.99^steps so as not to outrun the weights,
  /// towards the mean squared error, which maximises the evidence lower bound.
  [[nodiscard]] Tensor learned_variance(Index steps) const;

 private:
  Shape shape_;                    ///< The shape of one target.
  std::vector<double> variances_;  ///< The noise variance of each element of a target.
  double log_normaliser_ = 0;      ///< The sum of log(2 pi variance) / 2 over a target's elements.
  std::vector<double> squared_errors_;  ///< For each element of a target, the sum over examples.
  Index examples_ = 0;                  ///< The number of examples that `nll` has seen.
};

}  // namespace relent::detail::inline training
