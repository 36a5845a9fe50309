#pragma once

#include <cstdint>

#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// total[i] += term[i], with -inf + inf = -inf: a density of 0 outweighs an infinite one.
void add_log_densities(Index n, const double* term, double* total);

/// Starts n streaming log-sum-exps from the terms e^(top + top_shift) and e^(term + shift). Each
/// sum is then held as e^top * scaled, with scaled at least 1.
void start_log_sum_exp(Index n, double top_shift, const double* term, double shift, double* top,
                       double* scaled);
/// Adds e^(term + shift) to each sum e^top * scaled.
void add_to_log_sum_exp(Index n, const double* term, double shift, double* top, double* scaled);
/// Ends a streaming log-sum-exp: top[i] += log(scaled[i]).
void finish_log_sum_exp(Index n, const double* scaled, double* top);

/// How many of the `n` numbers u are below `bound`.
Index count_below(Index n, const double* u, double bound);

/// The index of a point in its batch.
using Position = std::uint16_t;

/// Writes each i with from <= u[i] < to into `positions` (room for n), and returns their count.
Index positions_within(Index n, const double* u, double from, double to, Position* positions);

}  // namespace relent::detail::inline kernels
