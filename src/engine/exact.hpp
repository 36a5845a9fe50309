#pragma once

#include "engine/task.hpp"

namespace relent::detail::inline engine {

/// The divergence from a side's own `closed_form` hook, or else from the built-in closed forms.
std::optional<double> closed_form(const Task& task);

PairEstimate estimate_exactly(const Task& task);  ///< The closed form; throws if there is none.

}  // namespace relent::detail::inline engine
