#pragma once

#include <memory>
#include <optional>
#include <string>

#include "divergence/formula.hpp"

namespace relent::detail::inline divergence {

/// The integrand of KL(p, q) for Source::p, and KL(q, p) for Source::q.
std::shared_ptr<const Integrand> kl_integrand(Source first);

/// KL(p, q), or KL(q, p) if `first` is q, named as a divergence that reduces to KL at this alpha.
Divergence kl_named(std::string name, std::optional<double> alpha, Source first);

}  // namespace relent::detail::inline divergence
