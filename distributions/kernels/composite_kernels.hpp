#pragma once

#include <cstdint>

#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// total += term, where a density of 0 outweighs an infinite one.
void add_log_densities(Index n, const double* term, double* total);

/// A streaming log-sum-exp, which holds each sum as e^top * scaled, with scaled at least 1. This
/// starts it from the two terms e^(top + top_shift) and e^(term + shift).
void start_log_sum_exp(Index n, double top_shift, const double* term, double shift, double* top,
                       double* scaled);
/// Adds e^(term + shift) to each sum e^top * scaled.
void add_to_log_sum_exp(Index n, const double* term, double shift, double* top, double* scaled);
/// Ends a streaming log-sum-exp: top[i] += log(scaled[i]).
void finish_log_sum_exp(Index n, const double* scaled, double* top);

/// The index of a point in its batch.
using Position = std::uint16_t;

/// Writes the positions at which from <= u < to, and returns their count. There must be room for n.
Index positions_within(Index n, const double* u, double from, double to, Position* positions);

}  // namespace relent::detail::inline kernels
