#pragma once

#include "estimators/samples/task.hpp"

namespace relent::detail::inline classifier {

/// For two samples, or a sample and a model. Entropy has no second side to tell the sample from.
PairEstimate estimate_by_classifier(const SampleTask& task);
/// The same, after thinning each sample to about so many rows.
PairEstimate estimate_by_classifier_on_some_rows(const SampleTask& task, double most_rows);

}  // namespace relent::detail::inline classifier
