#pragma once

#include "divergence/formula.hpp"

namespace relent::detail::inline finiteness {

/// Whether an integral is finite. The order is such that a sum of integrals has the greatest.
enum class Finiteness { finite, unknown, infinite };

struct TailVerdict {
  Finiteness finiteness = Finiteness::finite;
  double at = 0;  ///< The x at which the integral diverges, if it does.
};

/// For a univariate pair, whether draws from `source` give an integrand of this growth a finite
/// mean (order 1) or variance (order 2). With a proposal, the draws are its own and are weighted.
/// It is decided by the tail expansions of the log densities at every edge and kink. The source
/// must have no mass where the other side has none, unless the growth is bounded.
TailVerdict check_tail_integral(const Pair& pair, Source source, Growth growth, int order,
                                const Model* proposal = nullptr);

}  // namespace relent::detail::inline finiteness
