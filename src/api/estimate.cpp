// The driver of every estimate: it pairs up the two sides, and shares the pairs among threads.
#include "relent/estimate.hpp"

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "api/estimate.hpp"
#include "api/methods.hpp"
#include "api/options.hpp"
#include "api/sample_methods.hpp"
#include "api/unnormalized.hpp"
#include "core/checks.hpp"
#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "divergence/finiteness/supports.hpp"
#include "engine/block_scheduler.hpp"
#include "engine/range.hpp"
#include "engine/rank_scheduler.hpp"
#include "engine/result.hpp"
#include "engine/stopping.hpp"

namespace relent {
namespace detail::inline api {
namespace {

// Past this many pairs per thread or rank, the idle time at the end of the list is small.
constexpr Index many = 16;

/// The pairs of one call. For the entropy of a sample there is no q.
class PairList {
 public:
  PairList(const Side& p, const Side* q) : sides_{p, q != nullptr ? *q : p}, has_q_(q != nullptr) {
    const Index in_p = length(Source::p);
    const Index in_q = length(Source::q);
    if (in_p == 0 || in_q == 0) {
      refuse(std::string(in_p == 0 ? "p" : "q") + " is an empty list");
    }
    if (p.is_list() && side(Source::q).is_list() && in_p != in_q) {
      refuse("two lists must have the same length, but p has " + std::to_string(in_p) +
             " items and q has " + std::to_string(in_q));
    }
  }

  [[nodiscard]] Index size() const { return std::max(length(Source::p), length(Source::q)); }
  [[nodiscard]] bool is_list() const {
    return side(Source::p).is_list() || side(Source::q).is_list();
  }
  [[nodiscard]] bool has_sample() const {
    return side(Source::p).sample() || side(Source::q).sample();
  }
  [[nodiscard]] Pair models(Index i) const { return {model(Source::p, i), model(Source::q, i)}; }

  [[nodiscard]] BySource<Operand> operands(Index i) const {
    const auto operand = [&](Source source) -> Operand {
      const std::optional<Sample>& sample = side(source).sample();
      return {sample ? &*sample : nullptr, sample ? nullptr : &model(source, i),
              has_q_ ? name_of(source) : "the sample"};
    };
    return {operand(Source::p), has_q_ ? operand(Source::q) : Operand{}};
  }

  /// Calls `work`, and adds the pair's position to a refusal if there is a list.
  template <class Work>
  auto naming_pair(Index i, const Work& work) const {
    try {
      return work();
    } catch (const std::invalid_argument& error) {
      refuse((is_list() ? "pair " + std::to_string(i) + ": " : "") + error.what());
    }
  }

 private:
  [[nodiscard]] const Side& side(Source source) const { return sides_[static_cast<int>(source)]; }
  [[nodiscard]] Index length(Source source) const {
    return side(source).sample() ? 1 : std::ssize(side(source).distributions());
  }
  [[nodiscard]] const Model& model(Source source, Index i) const {
    return Access::model(side(source).distributions()[side(source).is_list() ? i : 0]);
  }

  std::array<std::reference_wrapper<const Side>, 2> sides_;
  bool has_q_;
};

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

/// Whether each rank takes pairs of its own. Otherwise all the ranks work on each pair in turn.
bool ranks_take_whole_pairs(const Team& team, Index count, Index n_samples) {
  return count > many * team.size() || (count > 1 && n_samples <= many * block_size);
}

/// Whether a pair is checked by other methods. A check costs as much as a hundred draws, so a long
/// list has only a share of its pairs checked if they are short, or if only their sum is reported.
bool is_spot_checked(Index pair, Index n_samples, bool is_summed) {
  // An odd stride meets both kinds of pair in a list that alternates.
  return pair < 4 * many || (!is_summed && n_samples >= 256) ||
         pair % (2 * (1024 / n_samples) + 1) == 0;
}

/// Errors add in squares and misses in full, so a sum can miss its range where no pair does.
void keep_total_in_range(Interval range, Index count, bool may_move, EstimateData& data) {
  if (data.reduction == Reduction::sum) {
    range = {range.lower * static_cast<double>(count), range.upper * static_cast<double>(count)};
  }
  // This error gives the same interval without the degrees of freedom.
  const double error = data.half_widths[0] / half_width(1, infinity);
  PairEstimate total{.value = data.values[0], .std_error = error};
  if (may_move) {
    move_onto(range, total);
  }
  widen_to_meet(range, total);
  data.values[0] = total.value;
  if (total.std_error != error) {
    data.std_errors[0] = total.std_error;
    data.half_widths[0] = half_width(total.std_error, infinity);
  }
  data.warnings.insert(data.warnings.begin(), total.warnings.begin(), total.warnings.end());
}

EstimateData estimate_pairs(const Divergence& divergence, const PairList& list,
                            const EstimateOptions& given, bool cross_checks = true) {
  const Formula& formula = divergence.detail_formula();
  const CheckedOptions options = check_options(given, list.has_sample());
  const Index count = list.size();
  // Before any work is done, so that a fault in the last pair does not wait for the others.
  std::vector<Method> sample_methods;
  for (Index i = 0; i < count; ++i) {
    list.naming_pair(i, [&] {
      if (list.has_sample()) {
        sample_methods.push_back(method_for_samples(list.operands(i), given));
        return;
      }
      require_same_space(list.models(i));
      if (options.proposal != nullptr) {
        require_proposal(formula, list.models(i), *options.proposal);
      }
    });
  }

  const std::uint64_t seed = given.seed ? *given.seed : fresh_seed();
  const RandomStream root(seed);
  // Ranks do not share the work on a sample: each does all of it.
  Team* const team = list.has_sample() ? nullptr : given.team;
  const Index owners =
      team != nullptr && ranks_take_whole_pairs(*team, count, options.n_samples) ? team->size() : 1;
  ProgressMonitor monitor(given.progress, divide_up(count, owners));
  RankScheduler scheduler(team, monitor);
  std::vector<PairEstimate> pairs(count);
  const bool is_summed = count > 1 && options.reduction != Reduction::none;
  const auto run = [&](Index i, Index threads) {
    if (list.has_sample()) {
      const SampleTask task{
          formula, list.operands(i),          root.child(i), given.neighbors, threads,
          monitor, given.log_ratio_estimators};
      pairs[i] = list.naming_pair(i, [&] {
        return estimate_pair(task, sample_methods[i],
                             {.method = options.method, .cross_checks = cross_checks});
      });
    } else {
      PairProgress progress(monitor, options.n_samples, owners == 1 ? &scheduler : nullptr);
      const Task task{divergence, list.models(i),    root.child(i),    options.n_samples,
                      threads,    options.tolerance, options.proposal, progress};
      pairs[i] = estimate_pair(
          task, {.method = options.method,
                 .must_sample = given.n_samples.has_value(),
                 .cross_checks = cross_checks && is_spot_checked(i, options.n_samples, is_summed),
                 .is_summed = is_summed});
    }
    monitor.finish_pair();
  };
  if (owners == scheduler.ranks() && !list.has_sample()) {
    scheduler.fill(pairs, [&](Index first, Index stride, Index own) {
      share_pairs(own, options.threads, options.n_samples,
                  [&](Index i, Index threads) { run(first + i * stride, threads); });
    });
  } else {
    for (Index i = 0; i < count; ++i) {
      run(i, options.threads);
    }
  }

  EstimateData data =
      reduce(std::move(pairs), options.reduction, list.is_list(), list.has_sample());
  data.seed = seed;
  if (is_summed && !list.has_sample()) {
    keep_total_in_range(formula.range(), count,
                        options.method == Method::automatic || data.n_samples == 0, data);
  }
  if (scheduler.stopped()) {
    // First, since a long list of warnings is cut short in print.
    data.warnings.insert(data.warnings.begin(), interrupted());
  }
  return data;
}

}  // namespace

Estimate estimate_without_cross_check(const Divergence& divergence, const Side& p, const Side& q,
                                      const EstimateOptions& options) {
  return to_estimate(estimate_pairs(divergence, {p, &q}, options, false));
}

}  // namespace detail::inline api

Estimate estimate(const Divergence& divergence, const Side& p, const Side& q,
                  const EstimateOptions& options) {
  using namespace detail;
  if (p.unnormalized() || q.unnormalized()) {
    return estimate_with_target(divergence, p, q, options);
  }
  const auto describe = [&] {
    std::string job = describe_job(divergence, p, q, options.n_samples, options.proposal);
    pack(std::array{options.rtol.value_or(0), options.atol.value_or(0)}, job);
    pack(options.method, job);
    return job;
  };
  return on_every_rank(options, describe, [&](const EstimateOptions& agreed) {
    return to_estimate(estimate_pairs(divergence, {p, &q}, agreed));
  });
}

Estimate entropy(const Sample& sample, const EstimateOptions& options) {
  // The entropy is minus the KL divergence from the measure whose density is 1 everywhere.
  const Side side(sample);
  detail::EstimateData data = detail::estimate_pairs(Divergence::kl(), {side, nullptr}, options);
  // Unlike negation, this keeps the sign of 0.
  data.values.front() = 0 - data.values.front();
  return detail::to_estimate(std::move(data));
}

Estimate kl_divergence(const Side& p, const Side& q, const EstimateOptions& options) {
  return estimate(Divergence::kl(), p, q, options);
}

}  // namespace relent
