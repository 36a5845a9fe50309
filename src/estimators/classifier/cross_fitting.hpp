#pragma once

#include <functional>
#include <optional>

#include "estimators/classifier/pooled_rows.hpp"

namespace relent::detail::inline classifier {

/// Three estimates of log(p/q) at each pooled row. Each is from models that were fitted to two of
/// the three folds that the row is not in.
using HeldOutRatios = std::array<std::vector<double>, fold_count - 1>;

/// Fits every estimator to each pair of folds, and stacks them (Wolpert, 1992) by a logistic
/// regression with no negative coefficient, which for each fold is fitted to the other folds.
/// `go_on` is told the fraction done, and if it returns false there is no result.
std::optional<HeldOutRatios> cross_fit(const PooledRows& rows, const LogRatioEstimators& estimators,
                                       Index threads, const std::function<bool(double)>& go_on);

std::vector<double> mean_of_replicas(const HeldOutRatios& ratios);

}  // namespace relent::detail::inline classifier
