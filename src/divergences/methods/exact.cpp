#include "core/checks.hpp"
#include "divergences/estimator.hpp"

namespace relent::detail {

PairEstimate estimate_exactly(const Task& task) {
  const std::optional<double> value = task.formula.closed_form(task.pair);
  if (!value) {
    refuse("method exact: " + task.formula.name() + " has no known closed form for this pair");
  }
  return {.value = *value};
}

}  // namespace relent::detail
