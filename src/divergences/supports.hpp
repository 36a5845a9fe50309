#pragma once

#include <optional>

#include "divergences/formula.hpp"

namespace relent::detail {

/// Refuses two models that do not have densities on the same kind of space.
void require_same_space(const Pair& pair);

/// The warning `support_mismatch`, if `source` is known to have mass where the other side has none.
std::optional<Warning> mass_outside(const Pair& pair, Source source);

}  // namespace relent::detail
