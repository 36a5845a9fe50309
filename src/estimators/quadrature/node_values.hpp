#pragma once

#include <span>
#include <vector>

#include "divergence/integrand_batch.hpp"
#include "estimators/partition/density_ratios.hpp"
#include "estimators/quadrature/refinement.hpp"

namespace relent::detail::inline quadrature {

/// The integrands and densities at one batch of nodes, and how much rounding may have changed them.
class NodeValues {
 public:
  explicit NodeValues(const Task& task);

  /// Computes each integrand times e^log_weight at the points, and again with log(p/q) perturbed.
  void evaluate(const Points& points, const double* log_weight);

  /// The places in PartialIntegrals that are in use.
  [[nodiscard]] const std::vector<std::size_t>& integrals() const { return integrals_; }
  [[nodiscard]] const double* values(std::size_t k) const {
    return k < first_mass ? values_[k].values : masses_[k - first_mass];
  }
  /// The sign of log(p/q) at a node, or 0 if rounding hides it.
  [[nodiscard]] int sign(Index i) const;

  /// The weighted sum of integrand k over the nodes from `start` on, with its rounding error. If a
  /// log density has overflowed at some of them, the largest value counts as the error.
  [[nodiscard]] PartialIntegral sum(std::size_t k, Index start,
                                    std::span<const double> weights) const;

 private:
  [[nodiscard]] double rounding_of_logs(Index i) const;

  DensityRatios ratios_;
  std::vector<std::size_t> integrals_;
  std::array<Batch, 2> masses_;       ///< The weight times p, and times q.
  Batch perturbed_ratio_;             ///< log(p/q), moved away from 0 by its rounding error.
  Batch mass_rounding_;               ///< The relative rounding error of weight * max(p, q).
  IntegrandBatch columns_;            ///< Computes and stores `values_`.
  IntegrandBatch perturbed_columns_;  ///< Computes and stores `perturbed_values_`.
  std::span<ScaledValues> values_;    ///< Each integrand at the nodes.
  /// Each integrand at `perturbed_ratio_`, to gauge rounding.
  std::span<ScaledValues> perturbed_values_;
};

}  // namespace relent::detail::inline quadrature
