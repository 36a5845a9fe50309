#pragma once

#include <optional>

#include "relent/sample.hpp"

namespace relent::detail::inline information {

struct KraskovEstimate {
  double value = 0;
  double noise = 0;  ///< The part of its error that comes from counting so few neighbours.
};

/// The mutual information of the first `x_columns` columns with the others, by the first estimator
/// of Kraskov, Stögbauer and Grassberger (2004), on ranks. It resolves finer structure than any
/// fitted model, but only in a few columns. There is no result for more, or if rows are repeated.
std::optional<KraskovEstimate> kraskov_estimate(const Sample& joint, Index x_columns,
                                                Index threads);

}  // namespace relent::detail::inline information
