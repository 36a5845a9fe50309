#pragma once

#include <array>
#include <functional>
#include <vector>

#include "divergences/estimator.hpp"
#include "math/running_sums.hpp"

namespace relent::detail {

/// The samples that one stream serves. It is part of what a seed means.
inline constexpr Index block_size = 4096;

/// Two independent sets of sums, one for each side that a method draws from.
using Sums = std::array<RunningSums, 2>;

/// Merges the sums of consecutive blocks in a binary tree whose shape depends only on their number.
/// It holds a node per level.
class SumTree {
 public:
  /// `blocks` is a power of two that divides the number of blocks so far.
  void add(Sums sums, Index blocks);
  [[nodiscard]] Sums total() const;

 private:
  struct Node {
    Sums sums;
    Index blocks;
  };
  std::vector<Node> nodes_;
};

/// The loop that every sampling method shares. Block i draws from `task.stream.child(i)`, and each
/// thread's share is a whole subtree of the SumTree, so no division of the work changes a bit.
class BlockLoop {
 public:
  /// Draws as many samples as `points` has room for, and merges their sums into `sums`.
  using AddBatch = std::function<void(RandomStream& stream, Points points, Sums& sums)>;

  BlockLoop(const Task& task, AddBatch add_batch);

  /// Goes on until there are `n_samples` in all. Only the last call may end inside a block. Returns
  /// how many there are, which is fewer if the task is stopped.
  Index run_until(Index n_samples);
  [[nodiscard]] Sums total() const { return tree_.total(); }

 private:
  [[nodiscard]] Sums sum_blocks(Index first, Index count, Index n_samples) const;
  void run_round(Index blocks, Index threads, Index n_samples);

  const Task& task_;
  AddBatch add_batch_;
  SumTree tree_;
  Index blocks_done_ = 0;
  /// On one thread. It sets only how the work is shared.
  double seconds_per_block_ = 0;
};

}  // namespace relent::detail
