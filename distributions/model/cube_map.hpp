#pragma once

#include <span>
#include <vector>

#include "relent/any_distribution.hpp"

// What a family may know of making its points from uniform numbers, without rejection. A model
// derives from one of these beside its family's base class.
namespace relent::detail::inline model {

/// Rows of numbers strictly between 0 and 1, with a number for each point of a batch.
struct Uniforms {
  double* values = nullptr;
  Index stride = 0;

  [[nodiscard]] double* operator[](Index row) const { return values + row * stride; }
  [[nodiscard]] Uniforms from(Index row) const { return {(*this)[row], stride}; }
};

/// A map from the unit cube to weighted points. Over uniform numbers, the mean of a function times
/// the weight is the function's mean under a distribution.
class CubeMap {
 public:
  virtual ~CubeMap() = default;

  /// The rows that it reads.
  [[nodiscard]] virtual Index width() const { return 1; }
  /// Fills `out`, and adds the log of each point's weight to `log_weights`.
  virtual void map(Uniforms uniforms, Points& out, double* log_weights) const = 0;
};

/// A model whose points are a function of independent univariate ones, one for each coordinate.
class Composed {
 public:
  virtual ~Composed() = default;

  [[nodiscard]] virtual AnyDistribution ingredient(Index coordinate) const = 0;
  /// Turns points of the ingredients into the model's own.
  virtual void compose(Points& points) const = 0;
};

/// Marks a family with a smooth density, whose quantile costs many times a draw.
struct SlowQuantile {};

}  // namespace relent::detail::inline model
