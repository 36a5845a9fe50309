#pragma once

#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// Gives both samples one list of labels for each column.
void share_categories(BySource<Sample>& samples);

/// Sets a sample's autocorrelation time, and warns if its rows are worth fewer independent ones.
void warn_of_dependence(Operand& side, std::vector<Warning>& warnings);

/// Runs a method on the task's samples after the steps that every method needs. Rows of no weight
/// are dropped, two samples get the same categories and rounding, and the autocorrelation is
/// measured. A sample that has no density, where the value needs one, gives inf.
PairEstimate with_prepared_samples(SampleTask task, PairEstimate (*method)(const SampleTask&));

/// Runs a method that needs independent rows, on samples that are thinned by their autocorrelation.
PairEstimate with_independent_rows(SampleTask task, PairEstimate (*method)(const SampleTask&));

}  // namespace relent::detail::inline samples
