#pragma once

#include <functional>
#include <vector>

#include "engine/sum_tree.hpp"
#include "engine/task.hpp"

namespace relent::detail::inline engine {

/// The number of samples that share one random stream. Changing this size changes every result.
inline constexpr Index block_size = 4096;

/// The `Model::lockstep` of the first of the task's models that has one, or null.
Lockstep lockstep_of(const Task& task);

/// The loop that every sampling method shares. It adds blocks to SumTrees at an equal pace, and
/// divides the blocks among ranks and threads.
class BlockScheduler {
 public:
  /// A callback that samples blocks of tree `index` into `branch`, until branch.end() is `end`.
  using Grow = std::function<void(Index index, SumTree& branch, Index end)>;

  BlockScheduler(const Task& task, std::vector<SumTree> trees)
      : task_(task), trees_(std::move(trees)) {}

  /// Samples until each tree has `blocks` blocks, or has `least` and the user has asked to stop.
  void run_until(Index blocks, Index least, const Grow& grow);

  [[nodiscard]] const std::vector<SumTree>& trees() const { return trees_; }
  [[nodiscard]] Index blocks_done() const { return trees_.front().end(); }

 private:
  /// Extends each tree towards block `end`, by as many blocks as take about `seconds_per_round`.
  void run_round_on_threads(std::vector<SumTree>& trees, Index end, const Grow& grow);
  /// Extends each tree to block `end`: each MPI rank samples a part, and all exchange their sums.
  void run_round_on_ranks(Index end, const Grow& grow);
  void report(Index blocks) const;  ///< Reports progress, with this many blocks done in each tree.

  const Task& task_;
  std::vector<SumTree> trees_;  ///< Independent sums, all of the same number of blocks.
  /// The measured time of a block on one thread. It affects scheduling, and never a result.
  double seconds_per_block_ = 0;
};

}  // namespace relent::detail::inline engine
