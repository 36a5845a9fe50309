#include "divergences/block_loop.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "math/batch.hpp"

namespace relent::detail {
namespace {

// A round is one parallel loop. It is long enough that waiting at its end costs about 1%.
constexpr double seconds_per_round = 0.1;
constexpr Index shares_per_thread = 64;

Index power_of_two_within(Index n) {
  return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::max<Index>(n, 1))));
}

void merge(Sums& earlier, const Sums& later) {
  earlier[0].merge(later[0]);
  earlier[1].merge(later[1]);
}

}  // namespace

void SumTree::add(Sums sums, Index blocks) {
  for (; !nodes_.empty() && nodes_.back().blocks == blocks; blocks *= 2) {
    merge(nodes_.back().sums, sums);
    sums = nodes_.back().sums;
    nodes_.pop_back();
  }
  nodes_.push_back({sums, blocks});
}

Sums SumTree::total() const {
  Sums total;
  for (const Node& node : nodes_) {
    merge(total, node.sums);
  }
  return total;
}

BlockLoop::BlockLoop(const Task& task, AddBatch add_batch)
    : task_(task), add_batch_(std::move(add_batch)) {}

Sums BlockLoop::sum_blocks(Index first, Index count, Index n_samples) const {
  PointBuffer buffer(task_.pair.p.dimension());
  SumTree tree;
  for (Index block = first; block < first + count; ++block) {
    RandomStream stream = task_.stream.child(block);
    Sums sums;
    for_each_piece(std::min(block_size, n_samples - block * block_size), buffer.capacity(),
                   [&](Index /*start*/, Index n) { add_batch_(stream, buffer.first(n), sums); });
    tree.add(sums, 1);
  }
  return tree.total();
}

void BlockLoop::run_round(Index blocks, Index threads, Index n_samples) {
  struct Share {
    Index first;
    Index count;
    Sums sums{};
  };
  std::vector<Share> shares;
  const Index end = blocks_done_ + blocks;
  const Index largest = power_of_two_within(blocks / (threads * shares_per_thread));
  for (Index first = blocks_done_; first < end; first += shares.back().count) {
    const Index aligned = first == 0 ? largest : first & -first;
    shares.push_back({first, std::min({largest, aligned, power_of_two_within(end - first)})});
  }
  parallel_for(std::ssize(shares), threads, [&](Index i) {
    shares[i].sums = sum_blocks(shares[i].first, shares[i].count, n_samples);
  });
  for (const Share& share : shares) {
    tree_.add(share.sums, share.count);
  }
  blocks_done_ = end;
}

Index BlockLoop::run_until(Index n_samples) {
  const Index blocks = (n_samples + block_size - 1) / block_size;
  while (blocks_done_ < blocks && !(blocks_done_ > 0 && task_.progress.stopped())) {
    const Index left = blocks - blocks_done_;
    Index threads = 1;
    Index round = 1;
    if (seconds_per_block_ > 0) {
      threads = threads_worth_waking(task_.threads, seconds_per_block_ * static_cast<double>(left));
      const double per_thread = std::clamp(seconds_per_round / seconds_per_block_, 1.0, 1e5);
      round = std::min(left, threads * static_cast<Index>(per_thread));
    }
    const Stopwatch stopwatch;
    run_round(round, threads, n_samples);
    const Index turns = (round + threads - 1) / threads;
    seconds_per_block_ = std::max(stopwatch.seconds(), 1e-9) / static_cast<double>(turns);
    if (blocks_done_ < blocks || task_.tolerance) {
      task_.progress.reached(blocks_done_ * block_size);
    }
  }
  return std::min(n_samples, blocks_done_ * block_size);
}

}  // namespace relent::detail
