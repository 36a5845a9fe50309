#pragma once

#include <memory>
#include <vector>

#include "relent/log_ratio.hpp"

// The built-in estimators of a log ratio.
namespace relent::detail::inline log_ratio {

using SharedEstimator = std::shared_ptr<const LogRatioEstimator>;

SharedEstimator additive_logistic();
SharedEstimator normal_mixtures(LogRatioEstimator::Features features);
SharedEstimator boosted_trees();
SharedEstimator neighbor_counts();

/// The rows of p and then those of q, weighted so that a classifier's log odds are log(p/q).
struct LabelledRows {
  /// It takes at most the first `most_each` rows of each sample.
  LabelledRows(const Sample& p, const Sample& q, Index most_each = limits::sample_values);

  [[nodiscard]] Index size() const { return std::ssize(labels); }

  Index dimension;
  Index rows_of_p = 0;
  std::vector<double> values;  ///< Row after row.
  std::vector<double> labels;  ///< 1 for a row of p, and 0 for one of q.
  std::vector<double> weights;
};

/// Scales the weights of each label to one total, the harmonic mean of the two effective sizes. The
/// weighted log likelihood then has the curvature that its noise calls for.
void balance(const std::vector<double>& labels, std::vector<double>& weights);

}  // namespace relent::detail::inline log_ratio
