#pragma once

#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// Turns each uniform number into a count that rises with it, and whose law is the binomial of
/// `trials[i]` and `p`, or close to that. Adds the log of the count's chance under the law used to
/// `log_chances`. `p` is at most 1/2, and `n` at most `batch_size`.
void invert_binomials(Index n, const double* trials, double p, const double* uniforms,
                      double* counts, double* log_chances);

}  // namespace relent::detail::inline kernels
