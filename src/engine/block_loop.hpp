#pragma once

#include <functional>
#include <utility>

#include "engine/block_scheduler.hpp"

namespace relent::detail::inline engine {

/// Accumulates the moments of integrands over independent draws. Block i draws from
/// `task.stream.child(i)`.
class BlockLoop {
 public:
  /// Draws as many samples as `points` has room for, and merges their sums into `sums`.
  using AddBatch = std::function<void(RandomStream& stream, Points points, Sums& sums)>;

  BlockLoop(const Task& task, AddBatch add_batch)
      : task_(task), add_batch_(std::move(add_batch)), loop_(task, {SumTree()}) {}

  /// Draws until there are `n_samples` in all. Only the last call may end inside a block. Returns
  /// the number drawn, which is fewer if the task is stopped.
  Index run_until(Index n_samples);
  [[nodiscard]] Sums total() const { return loop_.trees().front().total(); }

 private:
  const Task& task_;
  AddBatch add_batch_;   ///< Draws one batch and merges its sums.
  BlockScheduler loop_;  ///< Divides the blocks among ranks and threads, and holds their sums.
};

}  // namespace relent::detail::inline engine
