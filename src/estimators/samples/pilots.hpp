#pragma once

#include <vector>

#include "estimators/samples/chart.hpp"
#include "estimators/samples/normal_mixture.hpp"
#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// Row i, of rows in random order, is in the fold i % fold_count.
inline constexpr Index fold_count = 4;

/// A pilot says nothing of a sample's rows that are so many times farther out than the rest.
inline constexpr double stray_distance = 1e6;

/// A model of a sample's density: normal mixtures, in coordinates that suit them.
struct Pilot {
  struct Fold {
    /// Fitted to the rows outside the fold.
    NormalMixture mixture{};
    /// How far the noise of the fits lowers the log density at a new point, by Akaike's rule.
    double shortfall = 0;
  };

  Chart chart{};
  std::vector<Fold> folds{};
  /// How much higher the log density is at the sample's own rows, which the chart has seen.
  double optimism = 0;
};

/// The rows are in random order. A side that is not a sample has none, and its pilot no folds.
BySource<Pilot> fit_pilots(const BySource<Rows>& rows, Index threads,
                           const std::function<bool()>& go_on);

}  // namespace relent::detail::inline samples
