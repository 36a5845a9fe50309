// The estimates of a density that is known up to a constant.
#include "api/unnormalized.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/checks.hpp"
#include "divergence/finiteness/supports.hpp"
#include "engine/range.hpp"
#include "engine/stopping.hpp"
#include "estimators/smc/resampling.hpp"
#include "estimators/smc/verdicts.hpp"
#include "estimators/smc/weighted_means.hpp"
#include "math/scalar.hpp"

namespace relent {
namespace detail::inline api {
namespace {

constexpr Index default_budget = 100'000;
constexpr Index least_budget = 1000;

CheckedOptions options_for_target(EstimateOptions options) {
  if ((options.method != Method::automatic && options.method != Method::smc) || options.proposal) {
    refuse("options: an Unnormalized has the method smc alone, which finds its own proposal");
  }
  options.method = Method::automatic;
  return check_options(options, /*has_sample=*/false);
}

void add_warning(const Warning& warning, std::vector<Warning>& warnings) {
  if (std::ranges::count(warnings, warning.code, &Warning::code) == 0) {
    warnings.push_back(warning);
  }
}

/// Adds what a target's own draws have shown to an estimate that rests on them.
void add_doubts(const Learnt& learnt, PairEstimate& result) {
  for (const Warning& warning : learnt.warnings) {
    add_warning(warning, result.warnings);
  }
  if (std::isfinite(result.value)) {
    result.std_error = std::hypot(result.std_error, learnt.extreme_share);
  }
}

/// A target against a sample is a sample of its own against that.
Estimate estimate_against_sample(const Divergence& divergence, const Side& p, const Side& q,
                                 EstimateOptions options) {
  const Index rows = std::clamp<Index>(4 * (p.sample() ? p : q).sample()->size(), 4000, 20'000);
  EstimateOptions own{.n_samples = std::exchange(options.n_samples, std::nullopt),
                      .seed = options.seed,
                      .threads = options.threads,
                      .team = options.team};
  const SampleWithWarnings draws = draw(*(p.sample() ? q : p).unnormalized(), rows, own);
  const Side drawn = draws;
  EstimateData data =
      estimate(divergence, p.sample() ? p : drawn, p.sample() ? drawn : q, options).detail_data();
  data.warnings.insert(data.warnings.begin(), draws.warnings().begin(), draws.warnings().end());
  return to_estimate(std::move(data));
}

}  // namespace

Party Party::of(const Side& side, Index item) {
  if (const std::optional<Unnormalized>& target = side.unnormalized()) {
    return {&target->detail_state(), &Access::model(target->start())};
  }
  return {nullptr, &Access::model(side.distributions()[side.is_list() ? item : 0])};
}

Vector Party::log_densities(Vector x, TargetRun& run) const {
  return target != nullptr ? target->density().log_densities(std::move(x), run) : model->log_pdf(x);
}

Question::Question(const EstimateOptions& options, const Party& subject, Index pairs)
    : options_(options_for_target(options)),
      seed_(options.seed ? *options.seed : fresh_seed()),
      monitor_(options.progress, pairs),
      scheduler_(options.team, monitor_),
      run_{options_.threads, monitor_, scheduler_, thread_limit_.before()} {
  const std::shared_ptr<const Learnt> kept = subject.target ? subject.target->last() : nullptr;
  const Index usual = kept ? std::max(kept->budget, least_budget) : default_budget;
  // The draws are kept, so they are limited as a sample's values are.
  const Index most = limits::sample_values / (subject.model->dimension() + 2);
  cap_ = options.n_samples
             ? require_count("options", "n_samples", *options.n_samples, least_budget, most)
             : std::min(Index{10'000'000}, most);
  budget_ = options.n_samples && !options_.tolerance ? cap_ : std::min(usual, cap_);
  run_.expected = budget_;
}

std::shared_ptr<const Learnt> Question::learn(const UnnormalizedState& target, Index budget,
                                              std::uint64_t seed) {
  return target.learn(budget, seed, may_relearn_, run_);
}

PairEstimate Question::until_done(Index budget,
                                  const std::function<PairEstimate(Index)>& estimate_at) {
  const Index cap = cap_ - (budget_ - budget);
  for (may_relearn_ = true;; may_relearn_ = false) {
    PairEstimate result = estimate_at(budget);
    const double excess = options_.tolerance
                              ? half_width(result.std_error, result.degrees_of_freedom) /
                                    options_.tolerance->allowed(result.value)
                              : 0;
    if (!(excess > 1) || run_.stopped()) {
      return result;
    }
    if (budget >= cap || !result.warnings.empty()) {
      result.warnings.push_back(tolerance_not_met(
          budget >= cap ? "the cap of " + std::to_string(cap_) + " samples" : "another warning"));
      return result;
    }
    const double growth = std::clamp(1.1 * square(excess), 1.3, 4.0);
    const Index next = std::min(static_cast<Index>(static_cast<double>(budget) * growth), cap);
    run_.expected = run_.evaluated + next - std::exchange(budget, next);
  }
}

PairEstimate Question::log_normalizer(const UnnormalizedState& target) {
  return until_done(budget_, [&](Index budget) {
    const std::shared_ptr<const Learnt> learnt = learn(target, budget, seed_);
    PairEstimate result = log_mean_weight(learnt->draws);
    result.n_samples = learnt->evaluations;
    add_doubts(*learnt, result);
    return result;
  });
}

PairEstimate Question::divergence(const Formula& formula, const std::array<Party, 2>& parties,
                                  Index first_budget, std::uint64_t seed) {
  const Pair models{*parties[0].model, *parties[1].model};
  require_same_space(models);
  for (int s = 0; s < 2; ++s) {
    // Only a distribution is known to fill its support.
    if (parties[s].target == nullptr && !formula.growth(sources[s]).is_bounded()) {
      if (std::optional<Warning> outside = mass_outside(models, sources[s])) {
        return {.value = infinity, .method = Method::smc, .warnings = {std::move(*outside)}};
      }
    }
  }
  if (parties[0].target != nullptr && parties[1].target != nullptr) {
    run_.expected += first_budget;
  }
  std::array<Draws, 2> plain;
  std::array<DrawnSide, 2> sides;
  PairEstimate answer = until_done(first_budget, [&](Index budget) {
    // A target spends this much of its budget on the other side's draws, if the formula needs them.
    const Index crossed = budget * 3 / 10 / replicates * replicates;
    std::array<std::shared_ptr<const Learnt>, 2> learnt;
    for (int s = 0; s < 2; ++s) {
      if (parties[s].target != nullptr) {
        const bool is_crossed = formula.draws_from(sources[1 - s]);
        learnt[s] = learn(*parties[s].target, budget - (is_crossed ? crossed : 0), seed);
      } else if (formula.draws_from(sources[s])) {
        extend_draws(*parties[s].model, run_.stopped() ? 2 * replicates : crossed,
                     RandomStream(seed).child(2), plain[s]);
      }
      sides[s].draws = learnt[s] ? &learnt[s]->draws : &plain[s];
      sides[s].is_normalized = !learnt[s];
    }
    for (int s = 0; s < 2; ++s) {
      const Draws& draws = *sides[s].draws;
      const Index done = std::ssize(sides[s].log_other);
      const Index most = !learnt[1 - s] ? draws.size() : run_.stopped() ? 2 * replicates : crossed;
      if (const Index end = std::min(draws.size(), most);
          formula.draws_from(sources[s]) && end > done) {
        const Index width = models.p.dimension();
        const Vector more = parties[1 - s].log_densities(
            {draws.x.begin() + done * width, draws.x.begin() + end * width}, run_);
        sides[s].log_other.insert(sides[s].log_other.end(), more.begin(), more.end());
      }
    }
    PairEstimate result = divergence_of_draws(formula, sides);
    for (int s = 0; s < 2; ++s) {
      if (learnt[s]) {
        result.n_samples =
            std::max(result.n_samples, learnt[s]->evaluations + std::ssize(sides[1 - s].log_other));
        add_doubts(*learnt[s], result);
      }
    }
    return result;
  });
  if (const std::optional<Warning> warning = nan_warning(run_)) {
    add_warning(*warning, answer.warnings);
  }
  move_onto(formula.range(), answer);
  widen_to_meet(formula.range(), answer);
  return answer;
}

Estimate Question::finished(std::vector<PairEstimate> pairs, bool from_list) const {
  EstimateData data =
      reduce(std::move(pairs), options_.reduction, from_list, /*are_correlated=*/true);
  data.seed = seed_;
  if (run_.stopped()) {
    data.warnings.insert(data.warnings.begin(), interrupted());
  }
  return to_estimate(std::move(data));
}

Estimate estimate_with_target(const Divergence& divergence, const Side& p, const Side& q,
                              const EstimateOptions& options) {
  if (p.sample() || q.sample()) {
    return estimate_against_sample(divergence, p, q, options);
  }
  const Side& other = p.unnormalized() ? q : p;
  const Index count = other.is_list() ? std::ssize(other.distributions()) : 1;
  if (count == 0) {
    refuse(std::string(p.unnormalized() ? "q" : "p") + " is an empty list");
  }
  return ask(p, q, divergence, options, [&](const EstimateOptions& agreed) {
    Question question(agreed, Party::of(p.unnormalized() ? p : q), count);
    std::vector<PairEstimate> pairs;
    for (Index i = 0; i < count; ++i) {
      pairs.push_back(question.divergence(divergence.detail_formula(),
                                          {Party::of(p, i), Party::of(q, i)}, question.budget(),
                                          question.seed()));
      question.run().monitor.finish_pair();
      question.run().evaluated = 0;
    }
    return question.finished(std::move(pairs), other.is_list());
  });
}

}  // namespace detail::inline api

Unnormalized::Unnormalized(LogDensity log_density, const AnyDistribution& start,
                           const UnnormalizedOptions& options)
    : state_(std::make_shared<const detail::UnnormalizedState>(
          detail::TargetDensity(std::move(log_density), start, options))) {}

const AnyDistribution& Unnormalized::start() const { return state_->density().start(); }

Estimate log_normalizer(const Unnormalized& target, const EstimateOptions& options) {
  using namespace detail;
  return ask(target, target, Divergence::kl(), options, [&](const EstimateOptions& agreed) {
    Question question(agreed, Party::of(target));
    return question.finished({question.log_normalizer(target.detail_state())});
  });
}

SampleWithWarnings draw(const Unnormalized& target, Index n, const EstimateOptions& options) {
  using namespace detail;
  const Index dimension = target.start().dimension();
  require_count("draw", "n", n, 1, limits::sample_values / (dimension + 2) / 16);
  // Each call has draws of its own, unless it is given the seed of others.
  EstimateOptions given = options;
  given.seed = options.seed ? *options.seed : fresh_seed();
  return ask(target, target, Divergence::kl(), given, [&](const EstimateOptions& agreed) {
    Question question(agreed, Party::of(target));
    std::vector<Warning> found;
    const Sample sample =
        resample(target.detail_state(), n, question.budget(), options.n_samples.has_value(),
                 question.seed(), question.run(), found);
    if (question.run().stopped()) {
      found.push_back(interrupted());
    }
    return SampleWithWarnings(sample, std::move(found));
  });
}

}  // namespace relent
