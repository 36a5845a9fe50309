#pragma once

#include "estimators/samples/task.hpp"

namespace relent::detail::inline information {

/// The mutual information of a sample's first `x_columns` with its others.
struct InformationTask {
  const Formula& formula;
  const Sample& joint;  ///< Its weights have a mean of 1.
  Index x_columns;
  double autocorrelation_time;
  Index threads;
  ProgressMonitor& monitor;
  const LogRatioEstimators& estimators;  ///< Empty for the built-in critics.
};

/// By the method classifier, between the true rows and rows that pair each x with other rows' y.
PairEstimate estimate_by_shuffled_pairs(const InformationTask& task);

}  // namespace relent::detail::inline information
