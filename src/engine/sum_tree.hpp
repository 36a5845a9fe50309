#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "math/running_sums.hpp"

namespace relent::detail::inline engine {

/// Two independent sets of sums, one for each side that a method draws from.
using Sums = std::array<RunningSums, 2>;

void merge(Sums& earlier, const Sums& later);

/// The mean of a replicate's sums, as one sample in the first set.
Sums as_one_sample(const Sums& replicate);

/// Merges the sums of consecutive blocks in a binary tree whose shape depends only on the blocks'
/// numbers, so no division of the work changes a bit. It holds at most two nodes per level.
class SumTree {
 public:
  /// It starts at the block `first`. With a `replicate_blocks`, which is a power of two, every run
  /// of that many blocks turns into one sample.
  explicit SumTree(Index first = 0, Index replicate_blocks = 0)
      : end_(first), replicate_blocks_(replicate_blocks) {}

  /// One like this that starts at `first`.
  [[nodiscard]] SumTree branch(Index first) const { return SumTree(first, replicate_blocks_); }
  /// The number of the next block.
  [[nodiscard]] Index end() const { return end_; }

  void add_block(const Sums& sums);
  /// `later` starts where this ends.
  void append(const SumTree& later);
  /// It leaves out a replicate that is not whole.
  [[nodiscard]] Sums total() const;

  friend auto fields_of(SumTree& tree) {
    return std::tie(tree.nodes_, tree.end_, tree.replicate_blocks_);
  }

 private:
  struct Node {
    Sums sums;
    Index blocks = 0;
  };
  void add(const Node& node);

  std::vector<Node> nodes_;
  Index end_;
  Index replicate_blocks_;
};

}  // namespace relent::detail::inline engine
