#pragma once

#include <array>

#include "api/options.hpp"
#include "core/parallel.hpp"
#include "engine/result.hpp"
#include "estimators/smc/draws.hpp"

namespace relent::detail::inline api {

/// A side of a question: an Unnormalized, or else a distribution.
struct Party {
  const UnnormalizedState* target = nullptr;
  const Model* model = nullptr;  ///< The distribution, or the target's start.

  /// The item of a side that is no sample.
  static Party of(const Side& side, Index item = 0);
  /// The log density at points given one after another. A target's lacks its constant.
  [[nodiscard]] Vector log_densities(Vector x, TargetRun& run) const;
};

/// One call of the library on sides among which there is an Unnormalized.
class Question {
 public:
  /// With no seed or no budget in the options, it takes those of what `subject` has kept.
  Question(const EstimateOptions& options, const Party& subject, Index pairs = 1);
  /// The options must outlive it, since it calls their `progress`.
  Question(EstimateOptions&& options, const Party& subject, Index pairs = 1) = delete;

  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  [[nodiscard]] Index budget() const { return budget_; }
  [[nodiscard]] TargetRun& run() { return run_; }

  PairEstimate log_normalizer(const UnnormalizedState& target);
  /// Each target is evaluated at no more than `budget` points, unless there is a tolerance.
  PairEstimate divergence(const Formula& formula, const std::array<Party, 2>& parties, Index budget,
                          std::uint64_t seed);
  /// Adds the seed, and the warning of a stop.
  [[nodiscard]] Estimate finished(std::vector<PairEstimate> pairs, bool from_list = false) const;

 private:
  /// Returns `estimate_at(budget)`, or with a tolerance raises the budget until that is met.
  PairEstimate until_done(Index budget, const std::function<PairEstimate(Index)>& estimate_at);
  std::shared_ptr<const Learnt> learn(const UnnormalizedState& target, Index budget,
                                      std::uint64_t seed);

  CheckedOptions options_;
  ThreadLimit thread_limit_{options_.threads};
  std::uint64_t seed_;
  Index budget_;
  Index cap_;  ///< The greatest budget that a tolerance may lead to.
  bool may_relearn_ = true;
  ProgressMonitor monitor_;
  RankScheduler scheduler_;
  TargetRun run_;
};

/// Returns `work(options)`, with one seed on every rank. The default is the one that a side has
/// kept draws for.
template <class Work>
auto ask(const Side& subject, const Side& other, const Divergence& divergence,
         EstimateOptions options, const Work& work) {
  for (const Side* side : {&subject, &other}) {
    const auto kept = side->unnormalized() ? side->unnormalized()->detail_state().last() : nullptr;
    options.seed = options.seed || !kept ? options.seed : kept->seed;
  }
  const auto describe = [&] {
    std::string job = describe_job(divergence, subject, other, options.n_samples, std::nullopt);
    pack(std::array{options.rtol.value_or(0), options.atol.value_or(0)}, job);
    return job;
  };
  return on_every_rank(options, describe, work);
}

/// `estimate`, when a side is an Unnormalized.
Estimate estimate_with_target(const Divergence& divergence, const Side& p, const Side& q,
                              const EstimateOptions& options);

}  // namespace relent::detail::inline api
