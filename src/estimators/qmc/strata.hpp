#pragma once

#include <array>
#include <bitset>
#include <span>

#include "divergence/integrand_batch.hpp"
#include "engine/task.hpp"
#include "estimators/partition/log_axes.hpp"
#include "estimators/partition/rounded_edges.hpp"

namespace relent::detail::inline qmc {

/// A range of t on a LogAxis or, with no axis, the integers in [from, to).
struct Stratum {
  const LogAxis* axis = nullptr;
  double from = 0;
  double to = 0;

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
  /// Integrand::pointwise at the first `n` points.
  std::span<ScaledValues> evaluate(Index n);
  /// Whether a point was given the value 0 because only a log density's overflow made it inf.
  [[nodiscard]] bool was_dropped(Index point) const { return dropped_[point]; }

 private:
  void drop_overflows(Index n);

  RoundedEdges edges_;
  /// For each side, whether an integrand grows with the ratio of it to the other.
  std::array<bool, 2> grows_{};
  std::bitset<batch_size> dropped_;
  PointBuffer buffer_{1};
  IntegrandBatch columns_;
  Batch log_weight_;
  Batch log_p_;
  Batch log_q_;
};

}  // namespace relent::detail::inline qmc
