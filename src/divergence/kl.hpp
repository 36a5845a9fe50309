#pragma once

#include <memory>
#include <optional>
#include <string>

#include "divergence/formula.hpp"

namespace relent::detail::inline divergence {

/// KL(p, q) for Source::p, and KL(q, p) for Source::q.
std::shared_ptr<const Integrand> kl_integrand(Source first);

/// That KL under the name of a divergence that equals it at this alpha.
Divergence kl_named(std::string name, std::optional<double> alpha, Source first);

}  // namespace relent::detail::inline divergence
