#include "engine/rank_scheduler.hpp"

#include <bit>

#include "core/checks.hpp"

namespace relent::detail::inline engine {
namespace {

/// Down to a multiple of the largest power of two that is at most `step`.
Index rounded_down(Index n, Index step) {
  return n &
         -static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(std::max<Index>(step, 1))));
}

}  // namespace

std::string describe_job(const Divergence& divergence, const Side& p, const Side& q,
                         std::optional<Index> n_samples,
                         const std::optional<AnyDistribution>& proposal) {
  const std::hash<std::string_view> hash;
  std::string job = std::string(divergence.name()) + (proposal ? proposal->spec() : "");
  pack(divergence.alpha().value_or(0), job);
  pack(n_samples.value_or(0), job);
  for (const Side* side : {&p, &q}) {
    pack(side->distributions().size(), job);
    for (const AnyDistribution& item : side->distributions()) {
      pack(hash(item.spec()), job);
    }
    if (const std::optional<Unnormalized>& target = side->unnormalized()) {
      pack(hash(target->start().spec()), job);
    }
    if (const std::optional<Sample>& sample = side->sample()) {
      const std::span<const double> values = sample->values();
      pack(sample->dimension(), job);
      pack(hash({reinterpret_cast<const char*>(values.data()), values.size_bytes()}), job);
    }
  }
  return job;
}

std::uint64_t agree_on_seed(Team& team, std::uint64_t seed, const std::string& job) {
  std::string own;
  pack(seed, own);
  pack(std::hash<std::string>{}(job), own);
  const std::string first =
      team.detail_exchange(own, [](std::string_view earlier, std::string_view later) {
        if (earlier.substr(sizeof seed) != later.substr(sizeof seed)) {
          refuse("the ranks were given different distributions or options");
        }
        return std::string(earlier);
      });
  std::string_view rest = first;
  return unpack<std::uint64_t>(rest);
}

Index RankScheduler::end_of_round(Index done, Index total) const {
  constexpr Index least_per_rank = 64;
  const Index length = std::max(least_per_rank * ranks(), done / 2);
  return std::min(total, rounded_down(done + length, length / 2));
}

Index RankScheduler::start_of_part(Index rank, Index done, Index end) const {
  const Index even = done + (end - done) * rank / ranks();
  return rank == ranks() ? end : std::max(done, rounded_down(even, (end - done) / (32 * ranks())));
}

std::string RankScheduler::exchange(std::string part, const Team::Join& join) {
  part.push_back(static_cast<char>(monitor_.stopped()));
  std::string whole = team_->detail_exchange(
      std::move(part), [&](std::string_view earlier, std::string_view later) {
        return join(earlier.substr(0, earlier.size() - 1), later.substr(0, later.size() - 1)) +
               std::max(earlier.back(), later.back());
      });
  stopped_ = whole.back() != 0;
  if (stopped_) {
    monitor_.stop();
  }
  whole.pop_back();
  return whole;
}

}  // namespace relent::detail::inline engine
