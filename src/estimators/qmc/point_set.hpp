#pragma once

#include <memory>

#include "engine/block_scheduler.hpp"
#include "engine/task.hpp"

namespace relent::detail::inline qmc {

/// What the scatter of a point set's replicates cannot show.
struct Caveats {
  bool diverges = false;           ///< An integrand grew without bound in the search for its mass.
  bool may_have_far_mass = false;  ///< An integrand's mass had to be searched for.
  bool has_several_far_peaks = false;  ///< A search for them may have missed the highest.
  bool has_uneven_weights = false;  ///< That search did not find a proposal that covers the mass.
  bool may_have_jump = false;       ///< An integrand may jump on a part that no point meets.
  double unseen_mass = 0;  ///< A bound on the mass that is miscounted unless a point meets it.
};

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
  [[nodiscard]] virtual Caveats caveats() const { return {}; }
};

/// Whether every side of a multivariate pair that must draw can be mapped from uniform numbers.
bool has_sobol_points(const Task& task);
/// Randomised Sobol points for such a pair. The result borrows the task.
std::unique_ptr<PointSet> sobol_points(const Task& task);
/// Points of each component, for KL between mixtures whose components have closed forms, or null.
std::unique_ptr<PointSet> component_points(const Task& task);

/// Stratified points for a univariate pair; null if its integrands do not decay where evaluable.
std::unique_ptr<PointSet> stratified_points(const Task& task);

}  // namespace relent::detail::inline qmc
