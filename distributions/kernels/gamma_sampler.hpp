#pragma once

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// At most `batch_size` draws of the gamma distribution with scale 1, and their logarithms, which
/// are right where a draw underflows. For a >= 1, `log_z` may be null.
void draw_standard_gamma(double a, RandomStream& stream, Index n, double* z, double* log_z);

}  // namespace relent::detail::inline kernels
