#pragma once

#include <array>

#include "divergence/formula.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline losses {

/// For each slot of a batch, the map y = shift + e^log_scale z from the standardised variable of a
/// weight's posterior (Source::p) to that of its prior (Source::q), and its inverse.
class AffineMaps {
 public:
  /// A batch has `slots` entries, and slot i holds the map of weight i % count.
  void assign(Index count, Index slots, const double* shift, const double* log_scale);

  /// Maps one side's points to the other side's variable. They are written as origin + offset where
  /// rounding, underflow or overflow would lose them.
  void apply(Source from, const Column& points, Index n, Column& out) const;

  /// The log of the scale factor of the map from this side to the other.
  [[nodiscard]] const double* log_scale(Source from) const { return of(from).log_scale; }
  /// The posterior's mu in this side's variable: the point that stays fixed as sigma changes.
  [[nodiscard]] const double* pivot(Source side) const { return of(side).pivot; }

 private:
  struct Direction {
    Batch pivot;
    Batch scale;
    Batch log_scale;
  };

  [[nodiscard]] const Direction& of(Source side) const {
    return directions_[side == Source::p ? 0 : 1];
  }
  /// Whether plain arithmetic keeps enough of a point's digits.
  [[nodiscard]] bool is_well_scaled(Index slot) const;
  [[nodiscard]] Point apply(Source from, const Point& point, Index slot) const;

  std::array<Direction, 2> directions_;
  bool all_well_scaled_ = true;
};

}  // namespace relent::detail::inline losses
