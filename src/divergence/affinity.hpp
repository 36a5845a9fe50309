#pragma once

#include <memory>

#include "divergence/formula.hpp"

// The affinity is the integral of p^alpha q^(1 - alpha), for a positive alpha other than 1.
namespace relent::detail::inline divergence {

/// The affinity less 1, which keeps its digits for a near pair.
std::shared_ptr<const Integrand> excess_integrand(double alpha);
/// The affinity in a scale of its own, which keeps its digits for a far pair.
std::shared_ptr<const Integrand> affinity_integrand(double alpha);

/// The log of the affinity from the better of the two, which are the formula's first two integrals.
Closing close_log_affinity(const Scaled& excess, const Scaled& affinity);

}  // namespace relent::detail::inline divergence
