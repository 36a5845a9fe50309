#pragma once

#include <vector>

#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// The columns in which the samples have a density. It leaves out the last column of a simplex, and
/// any that two samples hold constant, or at a linear function of earlier columns, in the same way.
/// Any other such column is refused.
std::vector<Index> free_columns(const SampleTask& task);

}  // namespace relent::detail::inline samples
