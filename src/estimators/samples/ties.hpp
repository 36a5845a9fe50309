#pragma once

#include <functional>
#include <optional>
#include <string>

#include "estimators/samples/rows.hpp"
#include "estimators/samples/task.hpp"

// Repeated values, which a density does not allow for. docs/samples.md gives the rules.
namespace relent::detail::inline samples {

struct Ties {
  /// The share of values that repeat an earlier one, in the column where it is largest.
  double share = 0;
  /// Whether repeated rows were taken for copies, and merged into one with their weight.
  bool merged = false;
};

/// Merges copies of a row, and spreads rounded values over their rounding step. If there are ties,
/// the result does not depend on the order of the rows. A column's end that the other side does not
/// pass is taken for the edge of a support, and spread inward.
Ties untie(Rows& rows, const std::function<Interval(Index)>& range_of_other, RandomStream stream);

/// Opens a gap in a column at each value on which both samples pile up, and spreads the pile over
/// it. That leaves the divergence as it was. `recorded` are the rows as they were before `untie`.
void widen_shared_atoms(BySource<Rows>& rows, const BySource<Rows>& recorded, RandomStream stream);

/// The warning `ties`, unless they are too few to matter.
std::optional<Warning> warn_of_ties(const Ties& ties, const std::string& name);

}  // namespace relent::detail::inline samples
