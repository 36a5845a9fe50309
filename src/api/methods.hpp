#pragma once

#include "engine/task.hpp"
#include "estimators/samples/task.hpp"

namespace relent::detail::inline api {

/// Whether a method needs p or q to be a sample. Throws for a value that cannot be asked for.
bool is_for_samples(Method method);

/// The divergence of two distributions by `method`, or by the best method if that is `automatic`.
/// `must_sample` leaves closed forms and quadrature out of that choice.
PairEstimate estimate_pair(Task task, Method method, bool must_sample);

/// Chooses the method when p or q is a sample. Throws if the options do not suit the pair.
Method method_for_samples(const BySource<Operand>& sides, const EstimateOptions& options);

/// The divergence when p or q is a sample, by the method that `method_for_samples` gave.
PairEstimate estimate_pair(const SampleTask& task, Method method);

}  // namespace relent::detail::inline api
