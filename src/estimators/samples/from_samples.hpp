#pragma once

#include "relent/estimate.hpp"

namespace relent::detail::inline samples {

constexpr bool is_for_samples(Method method) {
  return method == Method::knn || method == Method::knn_textbook || method == Method::counts;
}

/// `estimate`, when one side at least is a sample.
Estimate estimate_from_samples(const Divergence& divergence, const Side& p, const Side& q,
                               const EstimateOptions& options);

}  // namespace relent::detail::inline samples
