#pragma once

#include <optional>

#include "divergences/formula.hpp"
#include "divergences/tail_balance.hpp"
#include "relent/estimate.hpp"

namespace relent::detail {

/// What the two families show before anything is computed.
struct Verdict {
  std::optional<Warning> why_infinite{};
  /// Of the integrands, over plain draws.
  Finiteness variance = Finiteness::finite;
};

Verdict judge(const Formula& formula, const Pair& pair);

}  // namespace relent::detail
