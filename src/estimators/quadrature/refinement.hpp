#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "engine/estimator.hpp"

namespace relent::detail::inline quadrature {

/// One integral over one piece. The first three are in units of e^log_scale.
struct Measure {
  double value = 0;
  /// What a finer rule would remove.
  double error = 0;
  /// What rounding in the log densities may add, which no finer rule removes.
  double noise = 0;
  double log_scale = 0;

  /// Whether the value is more than what rounding leaves of a difference. One with a scale of its
  /// own is no difference.
  [[nodiscard]] bool is_clear() const {
    return std::abs(value) > (log_scale == 0 ? 16 * noise : 0);
  }
};

/// A part of the domain, in terms that its rule chooses.
struct Piece {
  Index region = 0;
  double from = 0;
  double to = 0;
  /// -1 or 1 if the piece stands for all that lies below `to` or above `from`.
  int open_end = 0;
  bool can_be_refined = true;
  std::array<Measure, Closing::max_integrals> measures{};
};

/// Gives measured pieces that cover the same ground as these, but more finely.
using Refine = std::function<std::vector<Piece>(const std::vector<Piece>&)>;

/// Refines the pieces that matter most to the divergence, until its error is within the task's
/// tolerance or, without one, a relative 1e-11.
PairEstimate refine_until_done(const Task& task, std::vector<Piece> pieces, const Refine& refine);

}  // namespace relent::detail::inline quadrature
