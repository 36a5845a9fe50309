#pragma once

#include <span>

#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// The part of one side that lies where the other side's sample has next to no rows.
struct Unseen {
  /// Of the side's mass.
  double share = 0;
  /// What the log ratios there, in excess of those at its border, add to their mean.
  double excess = 0;
};

/// The points of largest log ratio, as far as the other side has the mass `other_mass` among them.
Unseen unseen_part(std::span<const double> log_ratios, std::span<const double> weights,
                   double other_mass);

/// The warning `poor_overlap`.
Warning poor_overlap(Source source, double share);

}  // namespace relent::detail::inline samples
