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
  /// The estimated truncation error, which subdivision reduces.
  double error = 0;
  /// The error from rounding in the log densities, which subdivision does not reduce.
  double noise = 0;
  /// The integral is value * e^log_scale.
  double log_scale = 0;

  /// Whether the value stands out from its rounding error. An integrand with a `log_scale` has no
  /// cancellation, so any value but 0 does.
  [[nodiscard]] bool is_clear() const {
    return std::abs(value) > (log_scale == 0 ? 16 * noise : 0);
  }
};

/// A subinterval of adaptive quadrature: a range of t on the LogAxis number `region`, or a range of
/// integers.
struct Subinterval {
  Index region = 0;
  double from = 0;
  double to = 0;
  /// -1 or 1 if the subinterval stands for all that lies below `to` or above `from`.
  int open_end = 0;
  bool can_be_refined = true;
  std::array<PartialIntegral, ValueAndGradient::max_integrals> integrals{};
};

/// Subdivides the given subintervals, and returns the parts with their integrals.
using Refine = std::function<std::vector<Subinterval>(const std::vector<Subinterval>&)>;

/// Globally adaptive quadrature: subdivides where the error matters most, until the divergence's
/// error is within the task's tolerance or, without one, a relative 1e-11.
PairEstimate refine_until_done(const Task& task, std::vector<Subinterval> subintervals,
                               const Refine& refine);

}  // namespace relent::detail::inline quadrature
