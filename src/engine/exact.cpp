#include <cmath>

#include "core/checks.hpp"
#include "divergence/finiteness/supports.hpp"
#include "engine/exact.hpp"
#include "engine/task.hpp"

namespace relent::detail::inline engine {

std::optional<double> closed_form(const Task& task) {
  const Distribution& p = task.pair.p.as_given();
  const Distribution& q = task.pair.q.as_given();
  for (const Distribution* side : {&p, &q}) {
    if (const std::optional<double> value = side->closed_form(task.divergence, p, q)) {
      if (std::isnan(*value)) {
        refuse("the closed form of " + side->spec() + " gave nan");
      }
      return value;
    }
  }
  if (task.formula().vanishes_for_equals() && are_the_same(task.pair)) {
    return 0;
  }
  return task.formula().closed_form(task.pair);
}

PairEstimate estimate_exactly(const Task& task) {
  const std::optional<double> value = closed_form(task);
  if (!value) {
    refuse("method exact: " + task.formula().name() + " has no known closed form for this pair");
  }
  return {.value = *value};
}

}  // namespace relent::detail::inline engine
