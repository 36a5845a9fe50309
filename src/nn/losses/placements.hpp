#pragma once

#include <array>

#include "divergence/formula.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline losses {

/// For each slot of a batch, the map y = shift + e^log_stretch z from the standard units of a
/// posterior (Source::p) to those of its prior (Source::q), and its inverse.
class Placements {
 public:
  /// Slot i holds weight i % count.
  void assign(Index count, Index slots, const double* shift, const double* log_stretch);

  /// Writes a side's points in the other side's units. They are anchored where rounding, underflow
  /// or overflow would lose them.
  void carry(Source from, const Column& points, Index n, Column& out) const;

  /// Of the map from this side to the other.
  [[nodiscard]] const double* log_stretch(Source from) const { return of(from).log_stretch; }
  /// Where the posterior's 0 is in this side's units.
  [[nodiscard]] const double* pivot(Source side) const { return of(side).pivot; }

 private:
  struct Direction {
    Batch pivot;
    Batch stretch;
    Batch log_stretch;
  };

  [[nodiscard]] const Direction& of(Source side) const {
    return directions_[side == Source::p ? 0 : 1];
  }
  /// Whether plain arithmetic keeps enough of a point's digits.
  [[nodiscard]] bool is_ordinary(Index slot) const;
  [[nodiscard]] Point carry(Source from, const Point& point, Index slot) const;

  std::array<Direction, 2> directions_;
  bool all_ordinary_ = true;
};

}  // namespace relent::detail::inline losses
