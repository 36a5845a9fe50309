#pragma once

#include <array>
#include <vector>

#include "estimators/quadrature/refinement.hpp"

namespace relent::detail::inline quadrature {

/// Compares with 1 the integrals of p and of q over a set of subintervals. They differ if the nodes
/// have missed some mass, or if a user's density is not normalised.
class MassCheck {
 public:
  explicit MassCheck(const std::vector<Subinterval>& subintervals);

  [[nodiscard]] bool passes() const { return discrepancy() == 0; }
  /// The sum of the masses' distances from 1, without those that rounding could explain.
  [[nodiscard]] double discrepancy() const { return discrepancy(0) + discrepancy(1); }
  /// Whether refining this subinterval could bring a mass that is off nearer to 1.
  [[nodiscard]] bool wants_refined(const Subinterval& subinterval) const;
  /// `not_normalized`, for each side whose mass is too far from 1 to pass in silence.
  [[nodiscard]] std::vector<Warning> warnings(const Pair& pair) const;

 private:
  [[nodiscard]] double discrepancy(std::size_t side) const;

  std::array<PartialIntegral, 2> masses_{};
  double count_;  ///< Of subintervals.
};

}  // namespace relent::detail::inline quadrature
