#pragma once

#include <vector>

#include "relent/types.hpp"

namespace relent::detail::inline log_ratio {

/// The probability 1 / (1 + e^-x) for each of some log odds.
std::vector<double> probabilities_of(std::vector<double> log_odds);

/// The weighted sum of minus the log probabilities of the labels, which are 0 or 1.
double log_loss(const std::vector<double>& log_odds, const std::vector<double>& labels,
                const std::vector<double>& weights);

/// A logistic regression with an independent normal prior about 0 on each coefficient.
struct LogisticProblem {
  std::vector<double> features{};    ///< Feature after feature, each with a value for every row.
  std::vector<double> precisions{};  ///< Of each coefficient's prior. All are positive.
  const std::vector<double>& labels;
  const std::vector<double>& weights;

  [[nodiscard]] std::vector<double> log_odds(const std::vector<double>& coefficients) const;
  /// The most probable coefficients, by Newton's method from `start`.
  [[nodiscard]] std::vector<double> solve(std::vector<double> start) const;
};

}  // namespace relent::detail::inline log_ratio
