#pragma once

#include <vector>

#include "distributions/copulas/copula_model.hpp"
#include "distributions/fit/fit.hpp"

namespace relent::detail::inline copulas {

/// The copula of greatest likelihood for these two marginals. Throws, with the reason, if there is
/// none.
Copula fit_theta(const CopulaKind& kind, const std::vector<AnyDistribution>& marginals,
                 const Observations& data);

}  // namespace relent::detail::inline copulas
