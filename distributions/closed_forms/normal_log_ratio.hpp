#pragma once

#include <optional>
#include <vector>

#include "distributions/model/model.hpp"
#include "math/linear_algebra/cholesky.hpp"

namespace relent::detail::inline closed_forms {

/// constant + slopes' z + z' matrix z, for independent standard normals z and a symmetric matrix.
struct QuadraticForm {
  double constant = 0;
  std::vector<double> slopes;
  SquareMatrix matrix;
};

/// log(p / q) at the draw mean + L z of p, where L is p's Cholesky factor. It is empty unless both
/// are normal, with parameters far from overflow. The time is cubic in the dimension.
std::optional<QuadraticForm> normal_log_ratio(const Model& p, const Model& q);

}  // namespace relent::detail::inline closed_forms
