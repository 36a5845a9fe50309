#pragma once

#include <vector>

#include "divergences/samples/normal_mixture.hpp"
#include "divergences/samples/task.hpp"

namespace relent::detail {

/// Row i, of rows in random order, is in the fold i % fold_count.
inline constexpr Index fold_count = 4;

/// For each sample and each fold, a mixture fitted to the rows outside that fold. A side that is
/// not a sample has no rows, and gets none.
BySource<std::vector<NormalMixture>> fit_pilots(const BySource<Rows>& rows, Index threads,
                                                const std::function<bool()>& go_on);

}  // namespace relent::detail
