#include "engine/block_scheduler.hpp"

#include <algorithm>

#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "engine/rank_scheduler.hpp"

namespace relent::detail::inline engine {
namespace {

// A round on threads is long enough that waiting at its end costs about 1%.
constexpr double seconds_per_round = 0.1;
constexpr Index shares_per_thread = 64;

// Each call of a hook then has up to 32,768 points, which still fit in the second-level cache.
constexpr Index blocks_in_lockstep = 64;

void append(std::vector<SumTree>& trees, std::string_view packed) {
  const auto branches = unpack<std::vector<SumTree>>(packed);
  for (std::size_t i = 0; i < trees.size(); ++i) {
    trees[i].append(branches.at(i));
  }
}

std::string join_branches(std::string_view earlier, std::string_view later) {
  auto branches = unpack<std::vector<SumTree>>(earlier);
  append(branches, later);
  std::string joined;
  pack(std::move(branches), joined);
  return joined;
}

}  // namespace

Lockstep lockstep_of(const Task& task) {
  for (const Model* model : {&task.pair.p, &task.pair.q, task.proposal}) {
    if (const Lockstep found = model != nullptr ? model->lockstep() : nullptr) {
      return found;
    }
  }
  return nullptr;
}

void BlockScheduler::run_until(Index blocks, Index least, const Grow& grow) {
  while (blocks_done() < blocks && !(blocks_done() >= least && task_.progress.stopped())) {
    if (RankScheduler* const scheduler = task_.progress.scheduler()) {
      run_round_on_ranks(scheduler->end_of_round(blocks_done(), blocks), grow);
    } else {
      run_round_on_threads(trees_, blocks, grow);
      if (blocks_done() < blocks || task_.tolerance) {
        report(blocks_done());
      }
    }
  }
}

void BlockScheduler::report(Index blocks) const {
  task_.progress.reached(blocks * std::ssize(trees_) * block_size);
}

void BlockScheduler::run_round_on_threads(std::vector<SumTree>& trees, Index end,
                                          const Grow& grow) {
  const Index count = std::ssize(trees);
  const Index first = trees.front().end();
  // The first round is a block of each tree, to time them.
  Index threads = 1;
  Index round = 1;
  const Lockstep lockstep = lockstep_of(task_);
  if (lockstep != nullptr) {
    // Draws that are joined share a seed, so the size of this round must not depend on the clock.
    round = std::min(end - first, divide_up(blocks_in_lockstep, count));
  } else if (seconds_per_block_ > 0) {
    const double seconds_left = seconds_per_block_ * static_cast<double>(count * (end - first));
    threads = threads_worth_waking(task_.threads, seconds_left);
    const double per_thread = std::clamp(seconds_per_round / seconds_per_block_, 1.0, 1e5);
    round = std::min(end - first, divide_up(threads * static_cast<Index>(per_thread), count));
  }
  const Stopwatch stopwatch;
  if (threads == 1 && lockstep == nullptr) {
    for (Index i = 0; i < count; ++i) {
      grow(i, trees[i], first + round);
    }
  } else {
    const Index share =
        lockstep != nullptr ? 1 : divide_up(count * round, threads * shares_per_thread);
    std::vector<SumTree> branches(count * divide_up(round, share));
    const auto grow_branch = [&](Index i) {
      const Index start = first + i / count * share;
      SumTree branch = trees.front().branch(start);
      grow(i % count, branch, std::min(start + share, first + round));
      branches[i] = std::move(branch);
    };
    if (lockstep != nullptr) {
      lockstep(std::ssize(branches), grow_branch);
    } else {
      parallel_for(std::ssize(branches), threads, grow_branch);
    }
    for (Index i = 0; i < std::ssize(branches); ++i) {
      trees[i % count].append(branches[i]);
    }
  }
  const auto turns = static_cast<double>(divide_up(count * round, threads));
  seconds_per_block_ = std::max(stopwatch.seconds(), 1e-9) / turns;
}

void BlockScheduler::run_round_on_ranks(Index end, const Grow& grow) {
  RankScheduler& scheduler = *task_.progress.scheduler();
  const Index done = blocks_done();
  const Index first = scheduler.start_of_part(scheduler.rank(), done, end);
  const Index last = scheduler.start_of_part(scheduler.rank() + 1, done, end);
  std::vector<SumTree> branches(trees_.size(), trees_.front().branch(first));
  while (branches.front().end() < last) {
    run_round_on_threads(branches, last, grow);
    report(done + (branches.front().end() - first) * scheduler.ranks());
  }
  std::string own;
  pack(std::move(branches), own);
  append(trees_, scheduler.exchange(std::move(own), join_branches));
}

}  // namespace relent::detail::inline engine
