#pragma once

#include <vector>

#include "relent/tensor.hpp"

namespace relent::detail::inline training {

/// The trainer's default likelihood, for one epoch. It sums squared errors to learn the variance.
class GaussianLikelihood {
 public:
  /// `variance` is float64, with an element for each element of a target.
  explicit GaussianLikelihood(const Tensor& variance);

  /// A small fraction of the targets' variance, since a network that first takes the signal for
  /// noise collapses to its prior.
  static Tensor initial_variance(const Tensor& targets);

  /// Minus the log-likelihood, summed over a batch.
  Tensor nll(const Tensor& output, const Tensor& targets);

  /// The mean squared error maximises the evidence lower bound. The variance moves towards it, by
  /// more the more steps have been taken, so that it does not outrun the weights.
  [[nodiscard]] Tensor learned_variance(Index steps) const;

 private:
  Shape shape_;
  std::vector<double> variances_;
  double log_normaliser_ = 0;
  std::vector<double> squared_errors_;
  Index examples_ = 0;
};

}  // namespace relent::detail::inline training
