#pragma once

#include <span>

#include "relent/types.hpp"

// Look-ups in tables whose entries belong to the whole numbers first, first + 1, ...
namespace relent::detail::inline kernels {

/// Writes out[i] = table[x[i] - first] for a prefix of `x`, and returns its length. It stops at the
/// first SIMD vector that is incomplete or has a number without an entry.
Index look_up_leading(std::span<const double> table, double first, Index n, const double* x,
                      double* out);

/// Turns uniforms into draws from the cells of an AliasTable.
void alias_draws(std::span<const double> cells, double first, std::span<double> uniforms);

}  // namespace relent::detail::inline kernels
