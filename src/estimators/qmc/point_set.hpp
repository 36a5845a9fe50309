#pragma once

#include <memory>

#include "engine/block_scheduler.hpp"
#include "engine/task.hpp"

namespace relent::detail::inline qmc {

/// A low-discrepancy point set, which a stream randomises into one replicate of an estimate.
class PointSet {
 public:
  virtual ~PointSet() = default;

  /// The sums over the points [first, first + count) of the replicate that has `size` points and
  /// this stream. Merged over all of its points, the means of the sets that are not empty add up to
  /// unbiased estimates of the integrals. `first` is a multiple of block_size. Several threads may
  /// call it at once.
  [[nodiscard]] virtual Sums sum(const RandomStream& replicate, Index size, Index first,
                                 Index count) const = 0;

  /// Whether a replicate is the start of every larger one with its stream, so that it can grow.
  [[nodiscard]] virtual bool is_extensible() const = 0;
  /// Whether the weighted values that it averages have a finite variance.
  [[nodiscard]] virtual Finiteness variance() const = 0;
};

/// Randomised Sobol points for a multivariate pair, or null if a side cannot be mapped from uniform
/// numbers. The result borrows the task. Its set-up waits for the first sum, so this call is cheap.
std::unique_ptr<PointSet> sobol_points(const Task& task);

/// Stratified points for a univariate pair; null if its integrands do not decay where evaluable.
std::unique_ptr<PointSet> stratified_points(const Task& task);

}  // namespace relent::detail::inline qmc
