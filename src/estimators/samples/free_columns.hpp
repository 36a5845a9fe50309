#pragma once

#include <optional>
#include <vector>

#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// The columns that a method for densities uses. It leaves out the last column of a simplex, and
/// any that two samples hold constant, or at a linear function of earlier columns, in the same way.
std::vector<Index> free_columns(const SampleTask& task);

/// A column in which a lone sample is such a function, though the other side has a density.
std::optional<Index> first_dependent_column(const SampleTask& task);

}  // namespace relent::detail::inline samples
