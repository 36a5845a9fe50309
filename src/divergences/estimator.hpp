#pragma once

#include <vector>

#include "divergences/formula.hpp"
#include "math/constants.hpp"
#include "relent/random.hpp"

namespace relent::detail {

/// The work of one pair.
struct Task {
  const Formula& formula;
  Pair pair;
  /// The pair's own stream. A method draws only from its children.
  RandomStream stream;
  Index n_samples;
  Index threads;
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

/// A method. Its result depends on the task's stream, and not on its threads.
using Estimator = PairEstimate (*)(const Task&);

PairEstimate estimate_exactly(const Task& task);
PairEstimate estimate_by_mc(const Task& task);

}  // namespace relent::detail
