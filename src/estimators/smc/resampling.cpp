#include "estimators/smc/resampling.hpp"

#include <algorithm>
#include <numeric>

#include "core/checks.hpp"
#include "estimators/samples/rows.hpp"

namespace relent::detail::inline smc {
namespace {

/// Fearnhead and Clifford's (2003) threshold c, for which the chances min(1, w / c) sum to n.
double threshold_of(Vector weights, Index n) {
  std::ranges::sort(weights);
  Vector sums(weights.size());
  std::partial_sum(weights.begin(), weights.end(), sums.begin());
  Index last = std::ssize(weights) - 1;
  for (; n > 1 && weights[last] * static_cast<double>(n) > sums[last]; --n) {
    --last;
  }
  return sums[last] / static_cast<double>(n);
}

}  // namespace

Sample resample(const UnnormalizedState& target, Index n, Index budget, bool is_cap,
                std::uint64_t seed, TargetRun& run, std::vector<Warning>& warnings) {
  std::shared_ptr<const Learnt> learnt = target.last();
  if (!learnt || !learnt->warnings.empty()) {
    learnt = target.learn(budget, seed, /*may_relearn=*/true, run);
  }
  Vector weights = learnt->draws.log_weights;
  normalise_logs(weights);
  const double cost =
      std::min(3 * static_cast<double>(weights.size()) / effective_size(weights), 16.0);
  const Index wanted = std::max<Index>(static_cast<Index>(cost * static_cast<double>(n)), 4096) +
                       (learnt->seed == seed ? learnt->evaluations - learnt->draws.size() : 0);
  // A fork leaves the target's own draws for its next estimate.
  learnt = target.fork(learnt).learn(is_cap ? std::min(wanted, budget) : wanted, seed,
                                     /*may_relearn=*/false, run);
  warnings = learnt->warnings;

  weights = learnt->draws.log_weights;
  normalise_logs(weights);
  if (std::ranges::count_if(weights, [](double w) { return w > 0; }) < n && !run.stopped()) {
    refuse("draw: fewer than n = " + std::to_string(n) + " of the " +
           std::to_string(weights.size()) + " points have weight; raise n_samples");
  }
  RandomStream stream = RandomStream(seed).child(3);
  const double threshold = threshold_of(weights, n);
  std::vector<Index> chosen;
  double carried = stream.uniform();
  for (const Index i : random_order(std::ssize(weights), stream.child(0))) {
    carried += weights[i] > 0 ? std::min(weights[i] / threshold, 1.0) : 0;
    if (carried >= 1 && std::ssize(chosen) < n) {
      carried -= 1;
      chosen.push_back(i);
    }
  }
  const Index dimension = target.density().start().dimension();
  Vector values;
  SampleOptions options;
  for (const Index i : chosen) {
    std::copy_n(&learnt->draws.x[i * dimension], dimension, std::back_inserter(values));
    options.weights.push_back(std::max(weights[i], threshold) * static_cast<double>(n));
  }
  return {std::move(values), dimension, std::move(options)};
}

}  // namespace relent::detail::inline smc
