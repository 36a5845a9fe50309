#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include "divergence/finiteness/tail_balance.hpp"
#include "divergence/formula.hpp"
#include "engine/monitor.hpp"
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

  /// The most that half the interval may be.
  [[nodiscard]] double allowed(double value) const {
    return std::max(absolute, relative * std::abs(value));
  }
};

/// The work of one pair, whose divergence is not known to be infinite.
struct Task {
  const Divergence& divergence;
  Pair pair;
  /// The pair's own stream. A method draws only from its children.
  RandomStream stream;
  /// With a tolerance, the cap.
  Index n_samples;
  Index threads;
  std::optional<Tolerance> tolerance;
  const Model* proposal;
  PairProgress& progress;
  /// Of the integrands over plain draws, as far as the two families show.
  Finiteness variance = Finiteness::unknown;

  [[nodiscard]] const Formula& formula() const { return divergence.detail_formula(); }
  [[nodiscard]] Task for_pair(const Pair& other) const {
    return {divergence, other, stream, n_samples, threads, tolerance, proposal, progress, variance};
  }
};

struct PairEstimate {
  double value = 0;
  double std_error = 0;
  /// Of the Student t that turns the error into an interval.
  double degrees_of_freedom = infinity;
  Index n_samples = 0;
  Method method = Method::exact;
  std::vector<Warning> warnings{};
};

inline auto fields_of(PairEstimate& e) {
  return std::tie(e.value, e.std_error, e.degrees_of_freedom, e.n_samples, e.method, e.warnings);
}

/// A method. Its result depends on the task's stream, and not on its threads.
using Estimator = PairEstimate (*)(const Task&);

}  // namespace relent::detail::inline engine
