#pragma once

#include <cstdint>

#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// total += term, where a density of 0 outweighs an infinite one.
void add_log_densities(Index n, const double* term, double* total);

/// Rewrites e^(top + top_shift) + e^(term + shift) as e^top * scaled, with scaled at least 1.
void start_log_sums(Index n, double top_shift, const double* term, double shift, double* top,
                    double* scaled);
/// Adds e^(term + shift) to such sums.
void add_exponentials(Index n, const double* term, double shift, double* top, double* scaled);
/// top += log(scaled)
void finish_log_sums(Index n, const double* scaled, double* top);

/// Of a point in its batch.
using Position = std::uint16_t;

/// Writes the positions at which from <= u < to, and returns their count. There must be room for n.
Index positions_within(Index n, const double* u, double from, double to, Position* positions);

}  // namespace relent::detail::inline kernels
