#pragma once

#include <memory>

#include "divergence/formula.hpp"

// The affinity (Chernoff's coefficient) is the integral of p^alpha q^(1 - alpha), for a positive
// alpha other than 1.
namespace relent::detail::inline divergence {

/// Integrates to the affinity minus 1, which keeps its digits when p is near q.
std::shared_ptr<const Integrand> excess_integrand(double alpha);
/// Integrates to the affinity, scaled in log space so that it cannot overflow or underflow.
std::shared_ptr<const Integrand> affinity_integrand(double alpha);

/// The log of the affinity, from the more accurate of those two, which are integrals 0 and 1.
ValueAndGradient combine_log_affinity(const Scaled& excess, const Scaled& affinity);

}  // namespace relent::detail::inline divergence
