// Randomised quasi-Monte Carlo: the mean of independent replicates of an evenly spread point set,
// with the error that their scatter shows.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "divergences/closing.hpp"
#include "divergences/diagnostics.hpp"
#include "divergences/qmc/point_set.hpp"
#include "divergences/stopping.hpp"

namespace relent::detail {
namespace {

// More would each be less even, and fewer would give a rough error.
constexpr Index usual_replicates = 16;
// One that cannot grow is of no use until it is whole, so this bounds what a stop throws away.
constexpr Index largest_fixed_replicate = Index{1} << 22;

Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

void merge(Sums& earlier, const Sums& later) {
  earlier[0].merge(later[0]);
  earlier[1].merge(later[1]);
}

/// A count of samples, divided as evenly as it can be.
struct Division {
  Index n_samples;
  Index replicates;

  [[nodiscard]] Index size(Index replicate) const {
    return n_samples / replicates + (replicate < n_samples % replicates ? 1 : 0);
  }
  [[nodiscard]] Index blocks() const { return divide_up(size(0), block_size); }
};

/// The replicates' estimates of the integrals, each taken as one sample.
class Scatter {
 public:
  void add(const Sums& replicate) {
    RunningSums sides;
    for (const RunningSums& side : replicate) {
      sides.merge(means_of(side, 1));
    }
    estimates_.merge(means_of(sides, static_cast<double>(sides.count())));
    n_samples_ += std::max(replicate[0].count(), replicate[1].count());
  }

  [[nodiscard]] PairEstimate close(const Formula& formula) const {
    PairEstimate result = close_means(formula, {&estimates_, 1});
    result.n_samples = n_samples_;
    return result;
  }

 private:
  static RunningSums means_of(const RunningSums& sums, double factor) {
    std::array<double, RunningSums::max_columns> means{};
    std::array<ScaledValues, RunningSums::max_columns> columns;
    for (int k = 0; k < sums.columns(); ++k) {
      means[k] = factor * sums.mean(k);
      columns[k] = {&means[k], sums.log_scale(k)};
    }
    return sums.count() > 0 ? RunningSums(1, std::span(columns).first(sums.columns())) : sums;
  }

  RunningSums estimates_;
  Index n_samples_ = 0;
};

class Replicates {
 public:
  Replicates(const Task& task, const PointSet& points) : task_(task), points_(points) {}

  PairEstimate estimate_at(Index n_samples) {
    PairEstimate result = points_.is_extensible() ? grown(n_samples) : afresh(n_samples);
    if (result.n_samples > best_.n_samples) {
      best_ = std::move(result);
    }
    return best_;
  }

 private:
  struct Block {
    Index replicate;
    Index index;
  };

  /// Sums `count` blocks on any threads, and hands them over in order. A stop ends it after some
  /// multiple of `usual_replicates` blocks.
  void run(const Division& division, Index count, const std::function<Block(Index)>& block_at,
           const std::function<void(Block, const Sums&)>& take) {
    constexpr double seconds_per_round = 0.1;
    constexpr double most_per_round = 4096;
    std::vector<Sums> sums;
    for (Index done = 0; done < count && !(done > 0 && task_.progress.stopped());) {
      const Index threads = threads_worth_waking(
          task_.threads, seconds_per_block_ * static_cast<double>(count - done));
      const double fit = seconds_per_block_ > 0 ? seconds_per_round / seconds_per_block_ : 1;
      const double wanted = std::clamp(fit * static_cast<double>(threads), 1.0, most_per_round);
      const Index round = std::min(
          count - done, usual_replicates * divide_up(static_cast<Index>(wanted), usual_replicates));
      sums.assign(round, {});
      const Stopwatch stopwatch;
      parallel_for(round, threads, [&](Index i) {
        const Block block = block_at(done + i);
        const Index size = division.size(block.replicate);
        if (const Index first = block.index * block_size; first < size) {
          sums[i] = points_.sum(task_.stream.child(block.replicate), size, first,
                                std::min(block_size, size - first));
        }
      });
      seconds_per_block_ = stopwatch.seconds() / static_cast<double>(divide_up(round, threads));
      for (Index i = 0; i < round; ++i) {
        take(block_at(done + i), sums[i]);
      }
      done += round;
      if (done < count || task_.tolerance) {
        const Index reached = division.n_samples - (count - done) * block_size;
        task_.progress.reached(std::max(reached, best_.n_samples));
      }
    }
  }

  PairEstimate afresh(Index n_samples) {
    const Division division{n_samples, std::max(std::min(n_samples, usual_replicates),
                                                divide_up(n_samples, largest_fixed_replicate))};
    const Index blocks = division.blocks();
    Scatter scatter;
    Sums current;
    run(
        division, division.replicates * blocks,
        [=](Index i) {
          return Block{i / blocks, i % blocks};
        },
        [&](Block block, const Sums& sums) {
          merge(current, sums);
          if (block.index == blocks - 1) {
            scatter.add(std::exchange(current, {}));
          }
        });
    PairEstimate result = scatter.close(task_.formula());
    // A stop that leaves too few replicates for an error is answered with small ones.
    const bool is_cut_short = result.n_samples < std::min(n_samples, 4 * division.size(0));
    return is_cut_short ? afresh(usual_replicates * block_size) : result;
  }

  PairEstimate grown(Index n_samples) {
    const Division division{n_samples, std::min(n_samples, usual_replicates)};
    const Index count = division.replicates;
    const Index kept = whole_blocks_;
    // A block that is not full in every replicate is summed again when they grow.
    const Index full = division.size(count - 1) / block_size;
    std::vector<Sums> sums = whole_sums_;
    run(
        division, count * (division.blocks() - kept),
        [=](Index i) {
          return Block{i % count, kept + i / count};
        },
        [&](Block block, const Sums& more) {
          merge(sums[block.replicate], more);
          if (block.index < full) {
            whole_sums_[block.replicate] = sums[block.replicate];
            whole_blocks_ = block.index + 1;
          }
        });
    Scatter scatter;
    for (const Sums& replicate : std::span(sums).first(count)) {
      scatter.add(replicate);
    }
    return scatter.close(task_.formula());
  }

  const Task& task_;
  const PointSet& points_;
  PairEstimate best_;
  std::vector<Sums> whole_sums_ = std::vector<Sums>(usual_replicates);
  Index whole_blocks_ = 0;
  /// On one thread. It sets only how the work is shared.
  double seconds_per_block_ = 0;
};

}  // namespace

bool allows_qmc(const Task& task) {
  return task.pair.p.dimension() == 1 || sobol_points(task) != nullptr;
}

PairEstimate estimate_by_qmc(const Task& task) {
  const bool is_univariate = task.pair.p.dimension() == 1;
  const std::unique_ptr<PointSet> points =
      is_univariate ? stratified_points(task) : sobol_points(task);
  if (!points && is_univariate) {
    // Strata would leave out a part of the integral. Draws do not, and their tail is judged.
    return estimate_by_mc(task);
  }
  if (!points) {
    refuse("method qmc: a side of this pair cannot be mapped from uniform numbers; use cv or mc");
  }
  Replicates replicates(task, *points);
  PairEstimate result = sample_until_done(task, [&](Index goal) {
    PairEstimate so_far = replicates.estimate_at(goal);
    doubt_equal_draws(task, so_far);
    return so_far;
  });
  result.method = Method::qmc;
  Task judged = task;
  judged.variance = points->variance();
  warn_of_heavy_tail(judged, result);
  return result;
}

}  // namespace relent::detail
