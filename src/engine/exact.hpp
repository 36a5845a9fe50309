#pragma once

#include "engine/estimator.hpp"

namespace relent::detail::inline engine {

/// A user's own closed form, or the families'.
std::optional<double> closed_form(const Task& task);

PairEstimate estimate_exactly(const Task& task);

}  // namespace relent::detail::inline engine
