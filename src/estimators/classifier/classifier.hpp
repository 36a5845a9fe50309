#pragma once

#include "estimators/classifier/cross_fitting.hpp"

namespace relent::detail::inline classifier {

/// For two samples, or a sample and a model. Entropy has no second side to tell the sample from.
PairEstimate estimate_by_classifier(const SampleTask& task);
/// The same, after thinning each sample to about so many rows.
PairEstimate estimate_by_classifier_on_some_rows(const SampleTask& task, double most_rows);

/// The last step: the value with its bias taken off, its error and its warnings.
/// With `extrapolates_tails`, the error allows for a ratio that grows on past the last rows.
PairEstimate estimate_from_ratios(const Formula& formula, const PooledRows& rows,
                                  const HeldOutRatios& replicas, bool extrapolates_tails,
                                  Index threads);

}  // namespace relent::detail::inline classifier
