#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "engine/task.hpp"

namespace relent::detail::inline quadrature {

/// One integral over one subinterval. `value`, `error` and `noise` are in units of e^log_scale.
struct PartialIntegral {
  double value = 0;
  double error = 0;  ///< The estimated truncation error, which subdivision reduces.
  double noise = 0;  ///< Rounding error from the log densities, which subdivision does not reduce.
  double log_scale = 0;  ///< The integral is value * e^log_scale.
  /// Whether rounding hides the integrand's shape, so that only its height is known.
  bool is_blurred = false;

  /// Whether the value stands out from its rounding error. An integrand with a `log_scale` has no
  /// cancellation, so any value but 0 does.
  [[nodiscard]] bool is_clear() const {
    return !is_blurred && std::abs(value) > (log_scale == 0 ? 16 * noise : 0);
  }
};

/// The formula's integrals come first among a subinterval's, and from here the masses of p and q.
inline constexpr std::size_t first_mass = ValueAndGradient::max_integrals;
using PartialIntegrals = std::array<PartialIntegral, first_mass + 2>;

/// A subinterval of adaptive quadrature: a range of t on LogAxis number `region`, or of integers.
struct Subinterval {
  Index region = 0;  ///< The index of the LogAxis, for a continuous pair.
  double from = 0;
  double to = 0;
  int open_end = 0;  ///< -1 if it stands for all below `to`, 1 for all above `from`, else 0.
  bool can_be_refined = true;
  PartialIntegrals integrals{};
};

/// Subdivides the given subintervals, and returns the parts with their integrals.
using Refine = std::function<std::vector<Subinterval>(const std::vector<Subinterval>&)>;

/// Globally adaptive quadrature: subdivides where the error matters most, until the divergence's
/// error is within the task's tolerance or, without one, a relative 1e-11. The masses of p and q on
/// the same nodes check the result: both must be 1.
PairEstimate refine_until_done(const Task& task, std::vector<Subinterval> subintervals,
                               const Refine& refine);

}  // namespace relent::detail::inline quadrature
