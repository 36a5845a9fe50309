#pragma once

#include <functional>
#include <optional>
#include <string>

#include "estimators/samples/rows.hpp"
#include "estimators/samples/task.hpp"

// Repeated values, which a density does not allow for. docs/sample-methods.md gives the rules.
namespace relent::detail::inline samples {

struct Ties {
  /// The share of values that repeat an earlier one, in the column where it is largest.
  double share = 0;
  Index column = 0;  ///< That column.
  /// Whether repeated rows were taken for copies, and merged into one with their weight.
  bool merged = false;
};

/// Merges copies of a row, and spreads rounded values over their rounding step. `other` is the
/// other sample, or has no rows. The steps are those of both together, so that both are spread
/// alike. At an end of both, or of the model's `support`, values are spread inward.
Ties untie(Rows& rows, const Rows& other, const std::function<Interval(Index)>& support,
           RandomStream stream);

/// Opens a gap in a column at each value on which both samples pile up, and spreads the pile over
/// it. That leaves the divergence as it was. `recorded` are the rows as they were before `untie`.
void widen_shared_atoms(BySource<Rows>& rows, const BySource<Rows>& recorded, RandomStream stream);

/// The warning `ties`, unless they are too few to matter. `column` names their column and side.
std::optional<Warning> warn_of_ties(const Ties& ties, const std::string& column);

}  // namespace relent::detail::inline samples
