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
  [[nodiscard]] bool was_dropped(Index point) const { return dropped_[point]; }

 private:
  void drop_overflows(Index n);  ///< Zeros points of mass below e^-40 whose log(p/q) overflowed.

  RoundedEdges edges_;
  /// For p and q, whether an integrand grows with its ratio to the other.
  std::array<bool, 2> grows_{};
  std::bitset<batch_size> dropped_;  ///< The points that `drop_overflows` zeroed.
  PointBuffer buffer_{1};            ///< The points placed.
  IntegrandBatch columns_;           ///< The integrands' values at the points.
  Batch log_weight_;
  Batch log_p_;  ///< log p at each point, then overwritten by log(p/q).
  Batch log_q_;  ///< log q at each point, then overwritten by log(weight * max(p, q)).
};

}  // namespace relent::detail::inline qmc
