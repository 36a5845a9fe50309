#pragma once

#include "estimators/classifier/pooled_rows.hpp"

namespace relent::detail::inline classifier {

/// For two samples, or a sample and a model. Entropy has no second side to tell the sample from.
PairEstimate estimate_by_classifier(const SampleTask& task);
/// The same, after thinning each sample to about so many rows.
PairEstimate estimate_by_classifier_on_some_rows(const SampleTask& task, double most_rows);

/// The same from rows that are ready. `go_on` is told the fraction done, and if it returns false
/// there is no result.
std::optional<PairEstimate> estimate_from_pooled_rows(const Formula& formula,
                                                      const PooledRows& rows,
                                                      const LogRatioEstimators& estimators,
                                                      Index threads,
                                                      const std::function<bool(double)>& go_on);

}  // namespace relent::detail::inline classifier
