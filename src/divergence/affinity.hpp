#pragma once

#include <memory>

#include "divergence/formula.hpp"

// The affinity (Chernoff's coefficient) is the integral of p^alpha q^(1 - alpha), for a positive
// alpha other than 1.
namespace relent::detail::inline divergence {

/// The integrand of ∫ p^alpha q^(1 - alpha) - 1, which keeps its digits when p is near q.
std::shared_ptr<const Integrand> excess_integrand(double alpha);
/// The integrand of ∫ p^alpha q^(1 - alpha), scaled in log space against overflow and underflow.
std::shared_ptr<const Integrand> affinity_integrand(double alpha);

/// log1p(excess) if |excess| < 1/2, else log(affinity), with the gradient in that order.
ValueAndGradient combine_log_affinity(const Scaled& excess, const Scaled& affinity);

}  // namespace relent::detail::inline divergence
