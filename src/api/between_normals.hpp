#pragma once

#include <string_view>

#include "engine/result.hpp"
#include "math/gaussian.hpp"

namespace relent::detail::inline api {

/// The geometric Jensen-Shannon divergence, which at alpha 0 is KL, between the normals whose
/// parameters are in four arrays. An array of one element stands for all. A refusal names `owner`.
EstimateData between_normals(std::string_view owner, const GaussianPair<Values>& arrays,
                             double alpha, Reduction reduction, Index threads);

}  // namespace relent::detail::inline api
