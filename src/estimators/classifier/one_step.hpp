#pragma once

#include "estimators/classifier/pooled_rows.hpp"

namespace relent::detail::inline classifier {

/// The divergence from an estimate of log(p/q) at each row, with the standard error that the rows
/// cause. An error in that estimate lowers the value, but only to second order.
PairEstimate one_step_estimate(const Formula& formula, const PooledRows& rows,
                               const std::vector<double>& log_ratios);

}  // namespace relent::detail::inline classifier
