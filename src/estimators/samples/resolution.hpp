#pragma once

#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// The least standard error of a divergence between samples of these effective sizes. Near p = q a
/// row's influence is 0 to first order, so its scatter does not show that a difference too small to
/// detect may be there. More columns hide a larger one.
double resolution(const Formula& formula, BySource<double> sizes, Index columns);

}  // namespace relent::detail::inline samples
