#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "relent/any_distribution.hpp"

namespace relent::detail::inline model {

/// The numbers given to a CubeMap are at least this far from 0 and from 1.
inline constexpr double least_uniform = 0x1p-53;

/// A batch of points of the unit cube, with a row of numbers for each of the cube's dimensions.
struct Uniforms {
  double* values = nullptr;  ///< Coordinate j of point i is values[j * stride + i].
  Index stride = 0;

  [[nodiscard]] double* operator[](Index row) const { return values + row * stride; }
  /// Returns a view of the same points without their first `row` coordinates.
  [[nodiscard]] Uniforms from(Index row) const { return {(*this)[row], stride}; }
};

/// Samples a distribution without rejection: it maps u in the unit cube to a point x(u) and an
/// importance weight w(u), such that the integral of f(x(u)) w(u) is the distribution's mean of f.
class CubeMap {
 public:
  virtual ~CubeMap() = default;

  /// The dimension of the unit cube: how many uniforms one point takes.
  [[nodiscard]] virtual Index width() const { return 1; }
  /// Writes the points x(u) to `out`, and adds each log w(u) to `log_weights`.
  virtual void map(Uniforms uniforms, Points& out, double* log_weights) const = 0;
};

using SharedMap = std::shared_ptr<const CubeMap>;

/// Returns the map x = F^-1(u), with weight 1, by a univariate model's own quantile function.
SharedMap quantile_map(const Model& model);
/// A fast approximate inversion, corrected by weights, for a smooth density whose quantile costs
/// many times a draw. It falls back on `quantile_map`.
SharedMap spline_quantile_map(const Model& model);
/// A fast inversion for a discrete univariate family. It falls back on `quantile_map`.
SharedMap count_map(const Model& model, bool allows_weights = true);

struct IndependentFactor;
/// Returns the map of a product distribution: each factor maps its own coordinates of the cube.
SharedMap product_map(std::span<const IndependentFactor> factors);
/// The map of transform(X), where X has these independent built-in univariate marginals.
SharedMap transformed_product_map(const std::vector<AnyDistribution>& marginals,
                                  std::function<void(Points&)> transform);

}  // namespace relent::detail::inline model
