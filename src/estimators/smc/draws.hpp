#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "engine/task.hpp"
#include "estimators/smc/tempering.hpp"

namespace relent::detail::inline smc {

/// Errors come from the spread of so many independent sets of scrambled Sobol points.
inline constexpr Index replicates = 32;

/// Importance draws. Point i belongs to the replicate i % `replicates`, so the first of them are
/// such draws too.
struct Draws {
  Vector x{};            ///< Point after point.
  Vector log_density{};  ///< Of the side that they are draws of, which may lack its constant.
  Vector log_weights{};  ///< The mean of the weights estimates that constant.

  [[nodiscard]] Index size() const { return std::ssize(log_weights); }
};

/// Draws from a distribution until there are about `count`. They are Sobol points if it has a map
/// from the cube. One set is more even than many, but tells nothing of its error.
void extend_draws(const Model& model, Index count, const RandomStream& stream, Draws& draws,
                  Index sets = replicates);

/// What is known of a target: a proposal, and fresh draws from it.
struct Learnt {
  Adapted proposal{};
  Index budget = 0;  ///< What the proposal's adaptation was given.
  std::uint64_t seed = 0;
  /// The evaluations that the seed has cost: the draws, and the adaptation if it made that too.
  Index evaluations = 0;
  Draws draws{};
  /// The part of the weight on points at the limit of doubles. As much again may lie beyond them.
  double extreme_share = 0;
  std::vector<Warning> warnings{};
};

/// The shared state of an Unnormalized.
class UnnormalizedState {
 public:
  explicit UnnormalizedState(TargetDensity density, std::shared_ptr<const Learnt> known = nullptr)
      : density_(std::move(density)), last_(std::move(known)) {}

  /// The same target, which starts from what is `known` and learns on its own.
  [[nodiscard]] UnnormalizedState fork(std::shared_ptr<const Learnt> known) const {
    return UnnormalizedState(density_, std::move(known));
  }

  [[nodiscard]] const TargetDensity& density() const { return density_; }
  /// What the last question has left, or null.
  [[nodiscard]] std::shared_ptr<const Learnt> last() const;
  /// Reuses what it can of the last answer, and evaluates until the seed has cost `budget`. If it
  /// `may_relearn`, a much larger budget than the proposal had starts afresh.
  std::shared_ptr<const Learnt> learn(Index budget, std::uint64_t seed, bool may_relearn,
                                      TargetRun& run) const;

 private:
  TargetDensity density_;
  mutable std::mutex guard_;
  mutable std::shared_ptr<const Learnt> last_;
};

}  // namespace relent::detail::inline smc
