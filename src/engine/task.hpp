#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include "divergence/finiteness/tail_integrals.hpp"
#include "divergence/formula.hpp"
#include "engine/progress.hpp"
#include "math/constants.hpp"
#include "relent/estimate.hpp"
#include "relent/random.hpp"

namespace relent {

inline auto fields_of(Warning& w) { return std::tie(w.code, w.message, w.pair); }

}  // namespace relent

namespace relent::detail::inline engine {

struct Tolerance {
  double relative = 0;
  double absolute = 0;

  /// The greatest half-width of the 95% interval that meets the tolerance.
  [[nodiscard]] double allowed(double value) const {
    return std::max(absolute, relative * std::abs(value));
  }
};

/// The input of a method: two distributions whose divergence is not known to be infinite.
struct Task {
  const Divergence& divergence;
  Pair pair;
  /// The pair's own stream. A method draws only from its children.
  RandomStream stream;
  /// The number of draws, or with a tolerance the most that may be drawn.
  Index n_samples;
  Index threads;
  std::optional<Tolerance> tolerance;
  const Model* proposal;
  PairProgress& progress;
  /// Whether the integrands have a finite variance under plain Monte Carlo, going by the tails.
  Finiteness variance = Finiteness::unknown;

  [[nodiscard]] const Formula& formula() const { return divergence.detail_formula(); }
  [[nodiscard]] Task for_pair(const Pair& other) const {
    return {divergence, other, stream, n_samples, threads, tolerance, proposal, progress, variance};
  }
};

/// The output of a method.
struct PairEstimate {
  double value = 0;
  double std_error = 0;
  /// The interval is the standard error times the quantile of a Student t with this many.
  double degrees_of_freedom = infinity;
  Index n_samples = 0;
  Method method = Method::exact;
  std::vector<Warning> warnings{};
};

/// Lists the members to serialise between MPI ranks (see core/packing.hpp).
inline auto fields_of(PairEstimate& e) {
  return std::tie(e.value, e.std_error, e.degrees_of_freedom, e.n_samples, e.method, e.warnings);
}

}  // namespace relent::detail::inline engine
