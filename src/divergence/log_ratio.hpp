#pragma once

#include "divergence/formula.hpp"

namespace relent::detail::inline divergence {

/// Writes the log of the source's density over the other side's, at points that the source drew.
/// It is +inf where the other side has no mass. Throws if a density makes it meaningless.
void log_ratio_of_draws(const Pair& pair, Source source, const Points& points, double* out);
/// Draws `points` from the source, and writes the same to `out`, and log(source) to `own`. The
/// points are for sums alone, since their order need not be random.
void draw_log_ratios(const Pair& pair, Source source, RandomStream& stream, Points& points,
                     double* out, Batch& own);

/// Throws "the log density of SIDE is VALUE at POINT" for point `i`, followed by `remark`.
[[noreturn]] void refuse_log_density(Source side, double log_density, const Points& points, Index i,
                                     const std::string& remark);

/// Writes log(p / q) to `p_over_q` and log(max(p, q) / (p + q)) to `log_mass`, given the output of
/// `log_ratio_of_draws`. 1 / (p + q) is the weight of multiple importance sampling.
void balance_heuristic(Source source, Index n, const double* log_ratio, double* p_over_q,
                       double* log_mass);

/// Writes log(p / q) to `log_ratio` and log(weight * max(p, q)) to `log_mass`. Either log density
/// may be -inf, and the outputs may alias the inputs.
void compare_densities(Index n, const double* log_p, const double* log_q, const double* log_weight,
                       double* log_ratio, double* log_mass);

}  // namespace relent::detail::inline divergence
