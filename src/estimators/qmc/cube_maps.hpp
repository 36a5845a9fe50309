#pragma once

#include <memory>

#include "distributions/model/cube_map.hpp"
#include "distributions/model/model.hpp"

namespace relent::detail::inline qmc {

using SharedMap = std::shared_ptr<const CubeMap>;

/// False if the model is, or has a part that is, a user's class with no univariate quantile.
bool has_cube_map(const Model& model);
/// For a model that has one. The map borrows the model.
SharedMap cube_map(const Model& model);

/// Uniform numbers are at least this far from 0 and from 1.
inline constexpr double least_uniform = 0x1p-53;

/// Fast stand-ins for the quantile of a built-in univariate family, continuous and discrete. Null
/// where the quantile itself must serve.
SharedMap tabulated_quantile(const Model& model);
SharedMap tabulated_counts(const Model& model);

}  // namespace relent::detail::inline qmc
