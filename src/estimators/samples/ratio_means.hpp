#pragma once

#include <optional>
#include <vector>

#include "estimators/samples/sample_density.hpp"
#include "estimators/samples/task.hpp"

namespace relent::detail::inline samples {

/// One side of a pair, in coordinates that the two share.
struct ChartedSide {
  /// In random order: a sample's rows, or a model's draws if the formula needs any.
  Rows points{};
  /// For a sample.
  std::optional<SampleDensity> density{};
  /// The log density of the side that is not a sample, at each of the points.
  std::vector<double> known{};
};

struct RatioMeans {
  PairEstimate estimate{};
  /// The value with no correction by the neighbours. It need not be finite.
  double by_pilots = 0;
  /// At each side's points, the log of its density over the other side's.
  BySource<std::vector<double>> log_ratios{};
  /// The share of points that are also rows of the other sample, on the side where it is larger.
  double shared = 0;
};

/// The divergence from the means of its integrands over each side's points, at estimated ratios.
/// Progress runs from `done` to 1. After a stop, a few hundred points stand for all.
RatioMeans average_over_points(const SampleTask& task, const BySource<ChartedSide>& sides,
                               double done);

}  // namespace relent::detail::inline samples
