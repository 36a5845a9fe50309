#pragma once

#include <array>

#include "divergence/formula.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline losses {

/// For each entry of a batch, the map y = shift + e^log_scale z from the standardised variable of a
/// weight's posterior (Source::p) to that of its prior (Source::q), and its inverse.
class AffineMaps {
 public:
  /// Sets the maps of `count` weights, repeated so that batch entry i has that of weight i % count.
  void assign(Index count, Index entries, const double* shift, const double* log_scale);

  /// Maps `n` points from the standardised variable of `from` (posterior or prior) to the other's.
  /// They are written as origin + offset where rounding, underflow or overflow would lose them.
  void apply(Source from, const Column& points, Index n, Column& out) const;

  /// Each entry's log scale factor, in the map from `from` (posterior or prior) to the other.
  [[nodiscard]] const double* log_scale(Source from) const { return of(from).log_scale; }
  /// Each entry's posterior mu, standardised as for `side`: the point that sigma does not move.
  [[nodiscard]] const double* pivot(Source side) const { return of(side).pivot; }

 private:
  struct Direction {  ///< The maps one way: x becomes (x - pivot) * scale + the other pivot.
    Batch pivot;      ///< The posterior's mu, in the standardised variable that is mapped from.
    Batch scale;      ///< The ratio of the sigmas: source over destination.
    Batch log_scale;
  };

  /// The maps from the variable of `side` (posterior or prior) to that of the other.
  [[nodiscard]] const Direction& of(Source side) const {
    return directions_[side == Source::p ? 0 : 1];
  }
  /// Whether plain arithmetic keeps enough digits: |log scale| < 300, scale > 2^-36 |shift|.
  [[nodiscard]] bool is_well_scaled(Index entry) const;
  /// Maps one point by the map of `entry`, in logarithms if that map is not well scaled.
  [[nodiscard]] Point apply(Source from, const Point& point, Index entry) const;

  std::array<Direction, 2> directions_;  ///< Posterior to prior, then prior to posterior.
  bool all_well_scaled_ = true;          ///< Whether `is_well_scaled` holds for every entry.
};

}  // namespace relent::detail::inline losses
