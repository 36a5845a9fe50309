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

  /// Computes each integrand times e^log_weight at the points, and again with log(p/q) perturbed.
  void evaluate(const Points& points, const double* log_weight);

  [[nodiscard]] std::size_t integrals() const { return values_.size(); }
  [[nodiscard]] const double* values(std::size_t k) const { return values_[k].values; }
  /// The sign of log(p/q) at a node, or 0 if rounding hides it.
  [[nodiscard]] int sign(Index i) const;
  [[nodiscard]] double log_ratio(Index i) const { return log_ratio_[i]; }

  /// The weighted sum of integrand k over the nodes from `start` on, with its rounding error. If a
  /// log density has overflowed at some of them, the largest value counts as the error.
  [[nodiscard]] PartialIntegral sum(std::size_t k, Index start,
                                    std::span<const double> weights) const;

 private:
  void check_densities(const Points& points) const;  ///< Throws if a log density is NaN or +inf.

  RoundedEdges edges_;
  /// For p and q, whether an infinite ratio of it to the other can only be an overflow.
  std::array<bool, 2> may_overflow_{};
  Batch log_p_;
  Batch log_q_;
  Batch log_ratio_;                         ///< log(p/q)
  Batch log_mass_;                          ///< log(weight * max(p, q))
  Batch perturbed_ratio_;                   ///< log(p/q), moved away from 0 by its rounding error.
  std::array<bool, batch_size> is_lost_{};  ///< Nodes zeroed because log(p/q) overflowed.
  bool any_is_lost_ = false;  ///< Whether log(p/q) overflowed at any node that was then zeroed.
  IntegrandBatch columns_;    ///< Computes and stores `values_`.
  IntegrandBatch perturbed_columns_;  ///< Computes and stores `perturbed_values_`.
  std::span<ScaledValues> values_;    ///< Each integrand at the nodes.
  /// Each integrand at `perturbed_ratio_`, to gauge rounding.
  std::span<ScaledValues> perturbed_values_;
};

}  // namespace relent::detail::inline quadrature
