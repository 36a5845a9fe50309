#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "math/running_sums.hpp"

namespace relent::detail::inline engine {

/// The running moments of the integrands over draws from p and over draws from q.
using Sums = std::array<RunningSums, 2>;

void merge(Sums& earlier, const Sums& later);

/// Reduces a quasi-Monte Carlo replicate to one observation, its estimate of each integral.
Sums as_one_sample(const Sums& replicate);

/// Pairwise summation of consecutive blocks of samples, in a binary tree whose shape depends only
/// on block numbers, so no division of the work changes a bit. Each level holds at most two nodes.
class SumTree {
 public:
  /// An empty tree that starts at block `first`. If `replicate_blocks` is not 0, it is a power of
  /// two, and each run of that many blocks is a replicate, which `as_one_sample` reduces.
  explicit SumTree(Index first = 0, Index replicate_blocks = 0)
      : end_(first), replicate_blocks_(replicate_blocks) {}

  /// An empty tree with the same replicates, which starts at block `first`.
  [[nodiscard]] SumTree branch(Index first) const { return SumTree(first, replicate_blocks_); }
  [[nodiscard]] Index end() const { return end_; }  ///< The number of the next block.

  void add_block(const Sums& sums);
  /// Adds the blocks of `later`, which must start at `end()`.
  void append(const SumTree& later);
  /// The sums of all blocks, but for those of an unfinished replicate.
  [[nodiscard]] Sums total() const;

  friend auto fields_of(SumTree& tree) {
    return std::tie(tree.nodes_, tree.end_, tree.replicate_blocks_);
  }

 private:
  struct Node {
    Sums sums;
    Index blocks = 0;  ///< The number of blocks summed, a power of two.
  };
  void add(const Node& node);  ///< Appends a subtree, and merges siblings of equal size.

  std::vector<Node> nodes_;  ///< The complete subtrees that are not yet merged, in block order.
  Index end_;                ///< The number of the next block.
  Index replicate_blocks_;   ///< Blocks per quasi-Monte Carlo replicate, or 0 for no replicates.
};

}  // namespace relent::detail::inline engine
