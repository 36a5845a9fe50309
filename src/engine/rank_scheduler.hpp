#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/packing.hpp"
#include "engine/progress.hpp"
#include "relent/random.hpp"
#include "relent/team.hpp"

namespace relent::detail::inline engine {

/// Divides one call's work among the MPI ranks of a Team, in rounds that each end with a collective
/// exchange. All ranks must make the same exchanges, so none may act on its own clock, and a stop
/// counts only once an exchange has told them all. With no Team there is one rank.
class RankScheduler {
 public:
  RankScheduler(Team* team, ProgressMonitor& monitor)
      : team_(team != nullptr && team->size() > 1 ? team : nullptr), monitor_(monitor) {}

  [[nodiscard]] Index rank() const { return team_ != nullptr ? team_->rank() : 0; }
  [[nodiscard]] Index ranks() const { return team_ != nullptr ? team_->size() : 1; }
  [[nodiscard]] bool stopped() const { return team_ != nullptr ? stopped_ : monitor_.stopped(); }

  /// An all-reduce: every rank's part, joined in order of rank.
  std::string exchange(std::string part, const Team::Join& join);

  /// The end of the round that starts at work item `done`. A round is up to half as long as all
  /// before it, so the number of rounds grows as the logarithm of the work, and a stop or an error
  /// waits for at most a third of the time so far.
  [[nodiscard]] Index end_of_round(Index done, Index total) const;
  /// The first item of a rank's part of the round [done, end). Parts are even to within 3%, and
  /// start at round numbers so that each is a few whole subtrees of a SumTree.
  [[nodiscard]] Index start_of_part(Index rank, Index done, Index end) const;

  /// Computes `items` and gathers them on every rank. `fill(first, stride, count)` must compute the
  /// items first, first + stride, and so on, `count` in all.
  template <class Item>
  void fill(std::vector<Item>& items, const std::function<void(Index, Index, Index)>& fill);

 private:
  Team* team_;  ///< Null if there is only one rank.
  ProgressMonitor& monitor_;
  bool stopped_ = false;  ///< Whether an exchange has told all ranks to stop.
};

template <class Item>
void RankScheduler::fill(std::vector<Item>& items,
                         const std::function<void(Index, Index, Index)>& fill) {
  if (team_ == nullptr) {
    fill(0, 1, std::ssize(items));
    return;
  }
  // A limit on the round bounds the size of a message.
  constexpr Index longest_round = Index{1} << 20;
  for (Index done = 0, end = 0; done < std::ssize(items); done = end) {
    end = std::min(end_of_round(done, std::ssize(items)), done + longest_round);
    // Ranks take turns, since neighbours in a list tend to cost alike.
    fill(done + rank(), ranks(), (end - done - rank() + ranks() - 1) / ranks());
    std::string own;
    for (Index i = done + rank(); i < end; i += ranks()) {
      pack(items[i], own);
    }
    const std::string all =
        exchange(std::move(own), [](std::string_view earlier, std::string_view later) {
          return std::string(earlier).append(later);
        });
    std::string_view rest = all;
    for (Index first = done; first < done + ranks(); ++first) {
      for (Index i = first; i < end; i += ranks()) {
        items[i] = unpack<Item>(rest);
      }
    }
  }
}

/// Returns rank 0's seed. Refuses ranks whose `job`, from `describe_job`, differs.
std::uint64_t agree_on_seed(Team& team, std::uint64_t seed, const std::string& job);

/// A fingerprint of every distribution and every sampled value, to check that ranks read one input.
std::string describe_job(const Divergence& divergence, const Side& p, const Side& q,
                         std::optional<Index> n_samples,
                         const std::optional<AnyDistribution>& proposal);

/// Returns `work(options)`. With a team, all ranks get one seed, and the call throws on every rank
/// or on none.
template <class Options, class Describe, class Work>
auto on_every_rank(const Options& options, const Describe& describe, const Work& work) {
  if (options.team == nullptr) {
    return work(options);
  }
  std::vector<decltype(work(options))> result;
  options.team->detail_together([&] {
    Options agreed = options;
    agreed.seed =
        agree_on_seed(*options.team, options.seed ? *options.seed : fresh_seed(), describe());
    result.push_back(work(agreed));
  });
  return std::move(result.front());
}

}  // namespace relent::detail::inline engine
