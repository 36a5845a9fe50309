#pragma once

#include <array>

namespace relent::detail::inline quadrature {

/// The 21-point Gauss-Kronrod rule on [-1, 1], in order, with one more node (a probe) close to each
/// end. The rule itself is blind to the last 0.2% of its interval, where a jump or a narrow layer
/// could hide.
struct KronrodRule {
  static constexpr int size = 23;  ///< The 21 nodes and a probe near each end.
  using Row = std::array<double, size>;

  Row nodes{};
  Row weights{};
  /// Weights whose dot products with the values measure the error: Kronrod less Gauss, and for each
  /// end its probe's distance from the polynomial through the nodes, times the unsampled width.
  std::array<Row, 3> errors{};
};

const KronrodRule& kronrod_rule();

}  // namespace relent::detail::inline quadrature
