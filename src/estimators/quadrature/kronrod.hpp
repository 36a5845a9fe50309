#pragma once

#include <array>
#include <cmath>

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

  /// The estimated error of the rule, given the values at the nodes.
  [[nodiscard]] double error_of(const double* values) const {
    std::array<double, 3> sums{};
    for (int i = 0; i < size; ++i) {
      sums = {sums[0] + errors[0][i] * values[i], sums[1] + errors[1][i] * values[i],
              sums[2] + errors[2][i] * values[i]};
    }
    return std::abs(sums[0]) + std::abs(sums[1]) + std::abs(sums[2]);
  }
};

const KronrodRule& kronrod_rule();

}  // namespace relent::detail::inline quadrature
