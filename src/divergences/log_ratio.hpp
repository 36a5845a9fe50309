#pragma once

#include "divergences/formula.hpp"

namespace relent::detail {

/// Writes the log of the source's density over the other side's, at points that the source drew.
/// It is +inf where the other side has no mass. Throws if a density makes it meaningless.
void log_ratio_of_draws(const Pair& pair, Source source, const Points& points, double* out);

}  // namespace relent::detail
