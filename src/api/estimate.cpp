// The entry point: checks the options, pairs up the two sides and shares the pairs among threads.
#include "relent/estimate.hpp"

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "api/methods.hpp"
#include "core/checks.hpp"
#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "divergence/finiteness/supports.hpp"
#include "engine/rank_scheduler.hpp"
#include "engine/result.hpp"
#include "engine/tree_loop.hpp"
#include "estimators/samples/from_samples.hpp"

namespace relent {
namespace detail::inline api {
namespace {

constexpr Index default_samples = Index{1} << 20;
constexpr Index default_cap = 10'000'000'000;
// Past this many pairs per thread or rank, the idle time at the end of the list is small.
constexpr Index many = 16;

std::optional<Tolerance> tolerance_of(const EstimateOptions& options) {
  if (!options.rtol && !options.atol) {
    return std::nullopt;
  }
  const Tolerance tolerance{require_not_negative("options", "rtol", options.rtol.value_or(0)),
                            require_not_negative("options", "atol", options.atol.value_or(0))};
  if (tolerance.relative == 0 && tolerance.absolute == 0) {
    refuse("options: rtol or atol must be positive, but neither is above 0");
  }
  return tolerance;
}

Method method_of(const EstimateOptions& options) {
  require_usable(options.method);
  if (is_for_samples(options.method)) {
    refuse("options: the method " + std::string(to_string(options.method)) +
           " needs a sample on one side at least, but both are distributions");
  }
  if (options.neighbors) {
    refuse("options: neighbors is for a sample, but both sides are distributions");
  }
  if (!options.proposal) {
    if (options.method == Method::importance) {
      refuse("options: the method importance needs a proposal");
    }
    return options.method;
  }
  if (options.method != Method::automatic && options.method != Method::importance) {
    refuse("options: a proposal is for the method importance, but the method is " +
           std::string(to_string(options.method)));
  }
  return Method::importance;
}

Index count_pairs(const Side& p, const Side& q) {
  const Index in_p = std::ssize(p.distributions());
  const Index in_q = std::ssize(q.distributions());
  if (in_p == 0 || in_q == 0) {
    refuse(std::string(in_p == 0 ? "p" : "q") + " is an empty list");
  }
  if (p.is_list() && q.is_list() && in_p != in_q) {
    refuse("two lists must have the same length, but p has " + std::to_string(in_p) +
           " items and q has " + std::to_string(in_q));
  }
  return std::max(in_p, in_q);
}

const Model& item(const Side& side, Index i) {
  return Access::model(side.distributions()[side.is_list() ? i : 0]);
}

/// Before any work is done, so that a fault in the last pair does not wait for the others.
void require_valid_pairs(const Formula& formula, const Side& p, const Side& q,
                         const Model* proposal, Index count) {
  for (Index i = 0; i < count; ++i) {
    try {
      const Pair pair{item(p, i), item(q, i)};
      require_same_space(pair);
      if (proposal != nullptr) {
        require_proposal(formula, pair, *proposal);
      }
    } catch (const std::invalid_argument& error) {
      refuse((p.is_list() || q.is_list() ? "pair " + std::to_string(i) + ": " : "") + error.what());
    }
  }
}

/// Calls `run(pair, threads)` for each pair: side by side if they are many or short, and otherwise
/// one after another with all the threads.
template <class Run>
void share_pairs(Index count, Index threads, Index n_samples, const Run& run) {
  if (count == 0) {
    return;
  }
  const Stopwatch stopwatch;
  run(0, threads);
  const bool pairs_are_short = n_samples <= many * block_size || stopwatch.seconds() < 1e-3;
  if (count > many * threads || pairs_are_short) {
    const double seconds = stopwatch.seconds() * static_cast<double>(count - 1);
    parallel_for(count - 1, threads_worth_waking(threads, seconds),
                 [&](Index i) { run(i + 1, 1); });
  } else {
    for (Index i = 1; i < count; ++i) {
      run(i, threads);
    }
  }
}

/// Otherwise all the ranks work on each pair in turn.
bool ranks_take_whole_pairs(const Team& team, Index count, Index n_samples) {
  return count > many * team.size() || (count > 1 && n_samples <= many * block_size);
}

Estimate estimate_distributions(const Divergence& divergence, const Side& p, const Side& q,
                                const EstimateOptions& options) {
  const Method method = method_of(options);
  const Reduction reduction = checked(options.reduction);
  const std::optional<Tolerance> tolerance = tolerance_of(options);
  const Index n_samples = require_count(
      "options", "n_samples", options.n_samples.value_or(tolerance ? default_cap : default_samples),
      1, limits::samples);
  const Model* proposal = options.proposal ? &Access::model(*options.proposal) : nullptr;
  const Index threads = thread_count(options.threads);
  const Index count = count_pairs(p, q);
  require_valid_pairs(divergence.detail_formula(), p, q, proposal, count);

  const std::uint64_t seed = options.seed ? *options.seed : fresh_seed();
  const RandomStream root(seed);
  std::vector<PairEstimate> pairs(count);
  const Index owners =
      options.team != nullptr && ranks_take_whole_pairs(*options.team, count, n_samples)
          ? options.team->size()
          : 1;
  Monitor monitor(options.progress, divide_up(count, owners));
  RankScheduler sharing(options.team, monitor);
  const auto run = [&](Index i, Index own_threads) {
    PairProgress progress(monitor, n_samples, owners == 1 ? &sharing : nullptr);
    pairs[i] = estimate_pair({.divergence = divergence,
                              .pair = {item(p, i), item(q, i)},
                              .stream = root.child(i),
                              .n_samples = n_samples,
                              .threads = own_threads,
                              .tolerance = tolerance,
                              .proposal = proposal,
                              .progress = progress},
                             method, options.n_samples.has_value());
    monitor.finish_pair();
  };
  if (owners == sharing.ranks()) {
    sharing.fill(pairs, [&](Index first, Index stride, Index own) {
      share_pairs(own, threads, n_samples,
                  [&](Index i, Index own_threads) { run(first + i * stride, own_threads); });
    });
  } else {
    for (Index i = 0; i < count; ++i) {
      run(i, threads);
    }
  }

  EstimateData data = reduce(std::move(pairs), reduction, p.is_list() || q.is_list());
  data.seed = seed;
  if (sharing.stopped()) {
    mark_interrupted(data);
  }
  return Estimate(std::make_shared<const EstimateData>(std::move(data)));
}

}  // namespace
}  // namespace detail::inline api

Estimate estimate(const Divergence& divergence, const Side& p, const Side& q,
                  const EstimateOptions& options) {
  using namespace detail;
  const auto describe = [&] {
    std::string job = describe_job(divergence, p, q, options.n_samples);
    pack(std::array{options.rtol.value_or(0), options.atol.value_or(0)}, job);
    pack(options.method, job);
    return job;
  };
  return on_every_rank(options, describe, [&](const EstimateOptions& agreed) {
    if (p.sample() || q.sample()) {
      return estimate_from_samples(divergence, p, q, agreed);
    }
    return estimate_distributions(divergence, p, q, agreed);
  });
}

Estimate kl_divergence(const Side& p, const Side& q, const EstimateOptions& options) {
  return estimate(Divergence::kl(), p, q, options);
}

}  // namespace relent
