#pragma once

#include "estimators/samples/task.hpp"

// How the methods for samples are chosen, and how one makes up for another.
namespace relent::detail::inline api {

/// Chooses the method when p or q is a sample. Throws if the options do not suit the pair.
Method method_for_samples(const BySource<Operand>& sides, const EstimateOptions& options);

/// `knn`, whose fit to each sample alone can invent or hide a difference. Between two samples it
/// yields to `classifier` if the two disagree, or if it cannot take the rows.
PairEstimate estimate_by_checked_knn(const SampleTask& task);

/// `knn-textbook`, which keeps its published value. It is checked on a few rows of two samples.
PairEstimate estimate_by_checked_textbook_knn(const SampleTask& task);

/// `classifier`, which cannot learn a ratio far beyond the number of rows. KL from a sample to a
/// density needs only the sample's entropy, so `knn` then takes over. Between two smooth samples,
/// `knn` refines the value.
PairEstimate estimate_by_classifier_or_knn(const SampleTask& task);

}  // namespace relent::detail::inline api
