#pragma once

#include <span>

#include "divergence/integrand_batch.hpp"
#include "engine/task.hpp"
#include "estimators/partition/density_ratios.hpp"
#include "estimators/partition/log_axes.hpp"

namespace relent::detail::inline qmc {

/// A range of t on a LogAxis or, with no axis, the integers in [from, to).
struct Stratum {
  const LogAxis* axis = nullptr;  ///< Null for a range of integers.
  double from = 0;                ///< The lower end, in the axis's t or as an integer.
  double to = 0;                  ///< The upper end, which is excluded.

  [[nodiscard]] double width() const { return to - from; }
};

/// Gathers a batch of points from strata, and gives the integrands there.
class StratumBatch {
 public:
  explicit StratumBatch(const Task& task);

  /// Sets points [start, start + n) at from + fraction[i] * width in the stratum, and overwrites
  /// `fraction`, which must be increasing. `log_weight` is for an integral over the LogAxis's t.
  void place(const Stratum& stratum, Index start, Index n, double* fraction, double log_weight);
  void reweight(Index point, double log_factor) { log_weight_[point] += log_factor; }
  /// Each integrand times the quadrature weight, at the first `n` points placed.
  std::span<ScaledValues> evaluate(Index n);
  /// Whether a point was given the value 0 because only a log density's overflow made it inf.
  [[nodiscard]] bool was_dropped(Index point) const { return ratios_.dropped()[point]; }

 private:
  DensityRatios ratios_;
  PointBuffer buffer_{1};   ///< The points placed.
  IntegrandBatch columns_;  ///< The integrands' values at the points.
  Batch log_weight_;
};

}  // namespace relent::detail::inline qmc
