#pragma once

#include <span>

#include "relent/types.hpp"

// Look-ups in tables whose entries belong to the whole numbers first, first + 1, ...
namespace relent::detail::inline kernels {

/// Writes out[i] = table[x[i] - first], and returns true, if every x has an entry. Otherwise it
/// leaves junk in `out`, which therefore must not be `x`.
bool look_up(std::span<const double> table, double first, Index n, const double* x, double* out);

}  // namespace relent::detail::inline kernels
