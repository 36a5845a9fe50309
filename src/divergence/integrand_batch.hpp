#pragma once

#include <array>
#include <span>

#include "divergence/formula.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline divergence {

/// Evaluates each of a formula's integrands at a batch of points, into a column of its own. A
/// result is valid until the next call.
class IntegrandBatch {
 public:
  explicit IntegrandBatch(const Formula& formula) : integrands_(formula.integrands()) {}

  /// Fills `points` with draws from `source`, and returns each integrand's Monte Carlo terms.
  std::span<ScaledValues> of_draws(const Pair& pair, Source source, RandomStream& stream,
                                   Points& points);
  /// Each integrand's Monte Carlo terms, by Integrand::sampled, or 0 for one that does not draw
  /// from `source`. A column may point to `log_ratio`.
  std::span<ScaledValues> sampled(Source source, Index n, double* log_ratio);
  /// Each integrand's quadrature terms at `n` points, by Integrand::pointwise.
  std::span<ScaledValues> pointwise(Index n, const double* log_ratio, const double* log_mass);

 private:
  const Integrands& integrands_;
  Batch log_ratio_;
  std::array<Batch, ValueAndGradient::max_integrals> room_;            ///< Storage for `columns_`.
  std::array<ScaledValues, ValueAndGradient::max_integrals> columns_;  ///< Each integrand's values.
};

}  // namespace relent::detail::inline divergence
