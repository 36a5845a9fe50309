#pragma once

#include <span>
#include <vector>

#include "divergence/formula.hpp"

namespace relent::detail::inline partition {

/// The edges of a univariate pair that are not doubles, such as 1 + 1e-12. An offset from such an
/// edge is one from its true place, which only the components that end there know. Edges that round
/// to one double count as one point, as they do when supports are compared.
class RoundedEdges {
 public:
  explicit RoundedEdges(const Pair& pair);

  /// A support's true edge less `rounded`, or 0 if no inexact edge rounds to that double.
  [[nodiscard]] double error_at(double rounded) const;

  /// The log density of a side or of a component, with the others' edges in their true places.
  void log_density(const Model& model, const Points& points, std::span<double> out) const;

 private:
  struct Edge {
    double rounded = 0;  ///< The edge of the support, rounded to a double.
    double error = 0;    ///< The true edge less `rounded`.
  };

  std::vector<Edge> edges_;  ///< In increasing order.
};

}  // namespace relent::detail::inline partition
