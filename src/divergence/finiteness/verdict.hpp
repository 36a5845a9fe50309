#pragma once

#include <optional>

#include "divergence/finiteness/tail_integrals.hpp"
#include "divergence/formula.hpp"
#include "relent/estimate.hpp"

namespace relent::detail::inline finiteness {

/// What two distributions' supports and tails prove about the finiteness of their divergence.
struct Verdict {
  std::optional<Warning> why_infinite{};  ///< Set only if the divergence is proved infinite.
  /// Whether the integrands have a finite variance under plain Monte Carlo.
  Finiteness variance = Finiteness::finite;
};

Verdict check_finiteness(const Formula& formula, const Pair& pair);

}  // namespace relent::detail::inline finiteness
