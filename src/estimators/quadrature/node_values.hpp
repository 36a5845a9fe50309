#pragma once

#include <span>

#include "divergence/integrand_batch.hpp"
#include "estimators/partition/rounded_edges.hpp"
#include "estimators/quadrature/refinement.hpp"

namespace relent::detail::inline quadrature {

/// The integrands at one batch of nodes, and how much rounding may have changed them.
class NodeValues {
 public:
  explicit NodeValues(const Task& task);

  void evaluate(const Points& points, const double* log_weight);

  [[nodiscard]] std::size_t integrals() const { return values_.size(); }
  [[nodiscard]] const double* values(std::size_t k) const { return values_[k].values; }
  /// The sign of log(p/q) at a node, or 0 if rounding hides it.
  [[nodiscard]] int sign(Index i) const;
  [[nodiscard]] double log_ratio(Index i) const { return log_ratio_[i]; }

  /// The value and noise of a weighted sum over the nodes from `start` on. If a log density has
  /// overflowed at some of them, the largest value counts as the error.
  [[nodiscard]] PartialIntegral sum(std::size_t k, Index start,
                                    std::span<const double> weights) const;

 private:
  void check_densities(const Points& points) const;

  RoundedEdges edges_;
  /// For p and q, whether an infinite ratio of it to the other can only be a log density's
  /// overflow.
  std::array<bool, 2> may_overflow_{};
  Batch log_p_;
  Batch log_q_;
  Batch log_ratio_;
  Batch log_mass_;
  Batch perturbed_ratio_;
  std::array<bool, batch_size> is_lost_{};
  bool any_is_lost_ = false;
  IntegrandBatch columns_;
  IntegrandBatch perturbed_columns_;
  std::span<ScaledValues> values_;
  std::span<ScaledValues> perturbed_values_;
};

}  // namespace relent::detail::inline quadrature
