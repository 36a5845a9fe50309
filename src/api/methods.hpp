#pragma once

#include "engine/task.hpp"
#include "estimators/samples/task.hpp"

namespace relent::detail::inline api {

/// Whether a method needs a sample on a side. Refuses a value that cannot be asked for.
bool is_for_samples(Method method);

/// The divergence of two distributions by `method`, or by the best method if that is `automatic`.
/// `must_sample` leaves closed forms and quadrature out of that choice.
PairEstimate estimate_pair(Task task, Method method, bool must_sample);

/// The method for a pair with a sample on a side. Refuses a pair that the options do not suit.
Method method_for_samples(const BySource<Operand>& sides, const EstimateOptions& options);

/// The divergence of such a pair, by the method that `method_for_samples` gave.
PairEstimate estimate_pair(const SampleTask& task, Method method);

}  // namespace relent::detail::inline api
