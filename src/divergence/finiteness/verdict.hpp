#pragma once

#include <optional>

#include "divergence/finiteness/tail_balance.hpp"
#include "divergence/formula.hpp"
#include "relent/estimate.hpp"

namespace relent::detail::inline finiteness {

/// What the two families show before anything is computed.
struct Verdict {
  std::optional<Warning> why_infinite{};
  /// Of the integrands, over plain draws.
  Finiteness variance = Finiteness::finite;
};

Verdict check_finiteness(const Formula& formula, const Pair& pair);

}  // namespace relent::detail::inline finiteness
