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

/// Lists the members to serialise between MPI ranks (see core/packing.hpp).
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
  RandomStream stream;  ///< The pair's own stream. A method draws only from its children.
  Index n_samples;      ///< The number of draws, or with a tolerance the most that may be drawn.
  Index threads;
  std::optional<Tolerance> tolerance;
  const Model* proposal;  ///< The importance sampling proposal, or null.
  PairProgress& progress;
  /// Whether the integrands have a finite variance under plain Monte Carlo, going by the tails.
  Finiteness variance = Finiteness::unknown;

  [[nodiscard]] const Formula& formula() const { return divergence.detail_formula(); }
  [[nodiscard]] Task for_pair(const Pair& other) const {
    return {divergence, other, stream, n_samples, threads, tolerance, proposal, progress, variance};
  }
};

/// The divergence of one pair (p, q) and its error, as an estimation method returns it.
struct PairEstimate {
  double value = 0;
  double std_error = 0;
  /// Of the Student t that turns the error into an interval.
  double degrees_of_freedom = infinity;
  Index n_samples = 0;
  Method method = Method::exact;
  /// Whether the method has seen a reason to check the value, though too weak a one for a warning.
  bool is_in_doubt = false;
  std::vector<Warning> warnings{};
};

/// Lists the members to serialise between MPI ranks (see core/packing.hpp).
inline auto fields_of(PairEstimate& e) {
  return std::tie(e.value, e.std_error, e.degrees_of_freedom, e.n_samples, e.method, e.warnings);
}

}  // namespace relent::detail::inline engine
