#pragma once

#include <optional>

#include "divergence/formula.hpp"
#include "relent/estimate.hpp"

namespace relent::detail::inline finiteness {

/// Refuses two models that do not have densities on the same kind of space.
void require_same_space(const Pair& pair);

/// Refuses a proposal that is on another space, or is known to miss mass that the formula needs.
void require_proposal(const Formula& formula, const Pair& pair, const Model& proposal);

/// The warning `support_mismatch`, if `source` is known to have mass where the other side has none.
std::optional<Warning> mass_outside(const Pair& pair, Source source);
/// The warning `support_mismatch`, for mass of `source` whose place is not known.
Warning mass_somewhere_outside(Source source);

bool are_disjoint(const Pair& pair);  ///< Whether p and q are known to have no mass in common.
bool are_the_same(const Pair& pair);  ///< Whether p and q are known to be one distribution.

}  // namespace relent::detail::inline finiteness
