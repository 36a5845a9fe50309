#pragma once

#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// Maps each uniform monotonically to a count from Binomial(trials[i], p), or from a close
/// approximation if the mean is large. Adds the log of the count's probability under the law used
/// to `log_masses`. `p` is at most 1/2, and `n` at most `batch_size`.
void invert_binomials(Index n, const double* trials, double p, const double* uniforms,
                      double* counts, double* log_masses);

}  // namespace relent::detail::inline kernels
