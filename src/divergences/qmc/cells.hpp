#pragma once

#include <span>

#include "divergences/columns.hpp"
#include "divergences/estimator.hpp"
#include "divergences/rays.hpp"

namespace relent::detail {

/// A stretch of t along a ray or, without a ray, the whole numbers in [from, to).
struct Cell {
  const Ray* ray = nullptr;
  double from = 0;
  double to = 0;

  [[nodiscard]] double width() const { return to - from; }
};

/// Gathers a batch of points from cells, and gives the integrands there.
class CellBatch {
 public:
  explicit CellBatch(const Task& task) : pair_(task.pair), columns_(task.formula()) {}

  /// Sets `n` points from `start` on. They lie at these increasing fractions of the cell's width,
  /// which it overwrites. The weight is for an integral over t.
  void place(const Cell& cell, Index start, Index n, double* fraction, double log_weight);
  void reweight(Index point, double log_factor) { log_weight()[point] += log_factor; }
  /// Integrand::pointwise at the first `n` points.
  std::span<ScaledValues> evaluate(Index n);

 private:
  double* log_weight() { return log_weight_; }

  Pair pair_;
  PointBuffer buffer_{1};
  Columns columns_;
  Batch log_weight_;
  Batch log_p_;
  Batch log_q_;
};

}  // namespace relent::detail
