#pragma once

#include "relent/types.hpp"

namespace relent::detail::inline math {

/// The sum of a[i] * b[i].
double dot_product(Index n, const double* a, const double* b);

}  // namespace relent::detail::inline math
