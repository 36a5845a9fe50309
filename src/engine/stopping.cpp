#include "engine/stopping.hpp"

#include <algorithm>
#include <cmath>

#include "engine/block_loop.hpp"
#include "engine/result.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline engine {
namespace {

// Fewer would let a lucky small error end the run.
constexpr Index first_check = 2 * block_size;

Index whole_blocks(double n_samples) {
  return static_cast<Index>(std::ceil(n_samples / block_size)) * block_size;
}

}  // namespace

PairEstimate sample_until_done(const Task& task,
                               const std::function<PairEstimate(Index)>& estimate_at) {
  if (!task.tolerance) {
    return estimate_at(task.n_samples);
  }
  for (Index goal = std::min(first_check, task.n_samples);;) {
    PairEstimate result = estimate_at(goal);
    const double half = half_width(result.std_error, result.degrees_of_freedom);
    const double allowed = task.tolerance->allowed(result.value);
    if (std::isinf(result.value) || half <= allowed || task.progress.stopped()) {
      return result;
    }
    if (goal == task.n_samples) {
      result.warnings.push_back(
          tolerance_not_met("the cap of " + std::to_string(task.n_samples) + " samples"));
      return result;
    }
    // The error falls at least as the square root. A step is bounded, as the error is itself rough.
    const auto done = static_cast<double>(goal);
    const double needed =
        std::min(1.05 * done * square(half / allowed), static_cast<double>(task.n_samples));
    task.progress.expect(static_cast<Index>(needed));
    goal = std::min(whole_blocks(std::clamp(needed, 1.1 * done, 4 * done)), task.n_samples);
  }
}

Warning tolerance_not_met(const std::string& limit) {
  return {"tolerance_not_met", "The tolerance was not met, because " + limit + " came first."};
}

Warning interrupted() {
  return {"interrupted", "The work was stopped, and this is the estimate so far."};
}

}  // namespace relent::detail::inline engine
