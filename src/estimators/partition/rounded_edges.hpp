#pragma once

#include <array>
#include <span>
#include <vector>

#include "divergence/formula.hpp"

namespace relent::detail::inline partition {

/// The edges of a univariate pair that are not doubles, such as 1 + 1e-12, where that matters
/// beside the width of the support. An offset from such an edge is one from its true place, which
/// only the side that owns it knows.
class RoundedEdges {
 public:
  explicit RoundedEdges(const Pair& pair);

  /// A support's true edge less `rounded`, or 0 if no inexact edge rounds to that double.
  [[nodiscard]] double error_at(double rounded) const;

  /// A side's log density, with the other side's edges put in their true places.
  void log_density(Source side, const Points& points, std::span<double> out) const;

 private:
  struct Edge {
    double rounded = 0;                 ///< The edge of the support, rounded to a double.
    double error = 0;                   ///< The true edge less `rounded`.
    std::array<bool, 2> is_owned_by{};  ///< Whether it is an edge of p, and whether of q.
  };
  [[nodiscard]] const Edge* find(double rounded) const;  ///< The edge that rounds to this, or null.

  Pair pair_;
  std::vector<Edge> edges_;
};

}  // namespace relent::detail::inline partition
