#pragma once

#include "relent/estimate.hpp"

namespace relent::detail::inline api {

/// `estimate` on one rank, without the checks by other methods. It is for the runs of a study,
/// which has a reference of its own.
Estimate estimate_without_cross_check(const Divergence& divergence, const Side& p, const Side& q,
                                      const EstimateOptions& options);

}  // namespace relent::detail::inline api
