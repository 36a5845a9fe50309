#pragma once

#include "distributions/model/model.hpp"

namespace relent::detail::inline monte_carlo {

/// Compares a model's density with its own draws, by about `n` draws and more if those raise a
/// doubt. Returns 1 if it integrates to more than 1 beyond doubt, -1 if to less, and otherwise 0.
int sign_of_log_mass(const Model& model, RandomStream stream, Index n);

}  // namespace relent::detail::inline monte_carlo
