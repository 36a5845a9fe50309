// The search starts from fits to the target's draws. It then minimises the divergence itself where
// a closed form or quadrature gives that, and otherwise its estimate on a pool of draws, which is
// renewed about the best member so far.
#include "relent/approximate.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "api/estimate.hpp"
#include "api/unnormalized.hpp"
#include "core/checks.hpp"
#include "distributions/fit/refinement.hpp"
#include "distributions/model/sample.hpp"
#include "divergence/finiteness/supports.hpp"
#include "estimators/samples/rows.hpp"
#include "estimators/smc/pool.hpp"
#include "estimators/smc/weighted_means.hpp"
#include "math/scalar.hpp"
#include "relent/fit.hpp"

namespace relent {
namespace detail::inline api {
namespace {

using Cost = std::function<double(const AnyDistribution&)>;

constexpr Index pooled_draws = 8192;
constexpr int rounds = 5;

/// Those of the first `count` draws whose weight is not negligible.
Sample weighted_sample(const Draws& draws, Index count, Index dimension) {
  Vector weights(draws.log_weights.begin(),
                 draws.log_weights.begin() + std::min(count, draws.size()));
  normalise_logs(weights);
  Vector values;
  SampleOptions options;
  for (Index i = 0; i < std::ssize(weights); ++i) {
    const std::span<const double> row(&draws.x[i * dimension], dimension);
    if (weights[i] > 1e-14 && std::isfinite(total_of(row))) {
      values.insert(values.end(), row.begin(), row.end());
      options.weights.push_back(weights[i] * static_cast<double>(weights.size()));
    }
  }
  return {std::move(values), dimension, std::move(options)};
}

/// The sample's weights, with 0 for all but the rows nearest to one that hold a third of them.
Vector neighborhood(const Sample& sample, Index centre) {
  const Index dimension = sample.dimension();
  Vector distances(sample.size());
  for (Index c = 0; c < dimension; ++c) {
    const Vector column = column_of(sample, c);
    const double unit = quartiles_of(column).value_or(Quartiles{}).range;
    for (Index i = 0; i < sample.size() && unit > 0; ++i) {
      distances[i] += square((column[i] - column[centre]) / unit);
    }
  }
  Vector weights(sample.size());
  double left = total_of(sample.weights()) / 3;
  for (const Index i : sorted_order(distances, 1, 0)) {
    weights[i] = left > 0 ? sample.weights()[i] : 0;
    left -= weights[i];
  }
  return weights;
}

class Search {
 public:
  Search(const Side& target, std::string_view family, const ApproximateOptions& options,
         Question& question)
      : target_(target),
        party_(Party::of(target)),
        divergence_(options.divergence),
        side_(options.direction == Direction::forward ? Source::p : Source::q),
        question_(question),
        learnt_(draws_of_target()),
        few_(weighted_sample(learnt_->draws, pooled_draws, dimension())),
        plan_(parse_fit(family, few_)) {
    if (plan_.start.dimension() != dimension()) {
      refuse("approximate: the target has " + std::to_string(dimension()) +
             " dimensions, but the family has " + std::to_string(plan_.start.dimension()));
    }
    require_same_space({*party_.model, Access::model(plan_.start)});
  }

  [[nodiscard]] const std::shared_ptr<const Learnt>& learnt() const { return learnt_; }

  AnyDistribution nearest() {
    const bool is_likelihood = divergence_.name() == "kl" && side_ == Source::p;
    // EM takes many passes over the draws.
    const bool takes_all = is_likelihood && Access::model(plan_.start).mixture_components().empty();
    const Sample data = takes_all ? weighted_sample(learnt_->draws, 1 << 20, dimension()) : few_;
    const std::optional<AnyDistribution> fit = fitted(data, data.weights());
    std::vector<AnyDistribution> starts{fit.value_or(plan_.start)};
    const Cost known = known_cost(starts[0]);
    if (is_likelihood && fit && !known) {
      return *fit;
    }
    const Pool own(learnt_->draws, pooled_draws, dimension(),
                   party_.target != nullptr ? log_mean_weight(learnt_->draws).value : 0,
                   divergence_.detail_formula().draws_from(side_) ? 1 : 0.02);
    if (!is_likelihood) {
      add_local_start(known ? known : cost_on(own), starts);
    }
    if (known) {
      return descend(known, starts, 1e-15, 20'000);
    }
    const Index each =
        party_.target != nullptr ? std::min(question_.budget() / 32, pooled_draws) : pooled_draws;
    for (int round = 0; round < rounds && !question_.run().stopped(); ++round) {
      Pool pool = own;
      for (const AnyDistribution& start : starts) {
        Draws draws;
        extend_draws(Access::model(start), each, RandomStream(question_.seed()).child(4 + round),
                     draws, /*sets=*/1);
        pool.add(start, draws, party_.log_densities(draws.x, question_.run()));
      }
      const Cost cost = cost_on(pool);
      const double before = cost(starts[0]);
      starts = {descend(cost, starts, 1e-7, 400'000'000 / (pool.size() * (dimension() + 4)))};
      if (round > 0 && !(before - cost(starts[0]) > 1e-3 * before + 1e-6)) {
        break;
      }
    }
    return starts[0];
  }

 private:
  [[nodiscard]] Index dimension() const { return party_.model->dimension(); }

  [[nodiscard]] std::shared_ptr<const Learnt> draws_of_target() const {
    if (party_.target != nullptr) {
      return party_.target->learn(question_.budget() * 55 / 100, question_.seed(),
                                  /*may_relearn=*/true, question_.run());
    }
    auto learnt = std::make_shared<Learnt>();
    extend_draws(*party_.model, std::clamp<Index>((1 << 22) / dimension(), 4096, 1 << 17),
                 RandomStream(question_.seed()).child(3), learnt->draws, /*sets=*/1);
    return learnt;
  }

  /// The fit to those rows that the family can reach, if there is one.
  [[nodiscard]] std::optional<AnyDistribution> fitted(const Sample& data,
                                                      std::span<const double> weights) const {
    FitOptions options{plan_.options.fixed, {weights.begin(), weights.end()}};
    for (int attempt = 0; attempt < 2; ++attempt) {
      try {
        return plan_.start.fit(data.values(), options);
      } catch (const std::invalid_argument&) {
        std::ranges::transform(options.weights, plan_.start.log_pdf(data.values()),
                               options.weights.begin(),
                               [](double w, double log) { return std::isfinite(log) ? w : 0; });
      }
    }
    return std::nullopt;
  }

  /// The divergence as a function of the member, if that needs no draws.
  [[nodiscard]] Cost known_cost(const AnyDistribution& member) const {
    const Model& model = Access::model(member);
    const Pair pair = side_ == Source::p ? Pair{*party_.model, model} : Pair{model, *party_.model};
    if (party_.target != nullptr || !is_all_built_in(*party_.model) ||
        (dimension() > 1 && !divergence_.detail_formula().closed_form(pair))) {
      return nullptr;
    }
    return [this](const AnyDistribution& each) {
      const Side own(each);
      return estimate_without_cross_check(divergence_, side_ == Source::p ? target_ : own,
                                          side_ == Source::p ? own : target_,
                                          {.seed = 0, .threads = 1})
          .value();
    };
  }

  [[nodiscard]] Cost cost_on(const Pool& pool) const {
    return [this, &pool](const AnyDistribution& each) {
      return pool.divergence(divergence_.detail_formula(), side_, each);
    };
  }

  /// A divergence that keeps to one mode needs a start there: the best of a few fits to parts.
  void add_local_start(const Cost& cost, std::vector<AnyDistribution>& starts) const {
    if (!Access::model(plan_.start).mixture_components().empty()) {
      return;
    }
    constexpr int tries = 8;
    const double spacing = total_of(few_.weights()) / tries;
    double carried = spacing / 2;
    double least = infinity;
    for (Index i = 0; i < few_.size(); ++i) {
      carried += few_.weights()[i];
      if (carried >= spacing) {
        carried -= spacing;
        const std::optional<AnyDistribution> fit = fitted(few_, neighborhood(few_, i));
        if (const double value = fit ? cost(*fit) : infinity; value < least) {
          least = value;
          starts = {starts[0], *fit};
        }
      }
    }
  }

  /// The best of the local minima near the starts, in at most `most_calls` of the cost for each.
  [[nodiscard]] AnyDistribution descend(const Cost& cost,
                                        const std::vector<AnyDistribution>& starts,
                                        double tolerance, Index most_calls) const {
    AnyDistribution best = starts[0];
    for (const AnyDistribution& start : starts) {
      FreeParameters free(start, FixedParameters(plan_.options.fixed));
      Index calls = 0;
      const Height height = [&](const AnyDistribution& each) {
        question_.run().report();
        return ++calls > most_calls ? -infinity : -cost(each);
      };
      bool is_converged = false;
      const std::optional<Vector> top = climb(free, height, 1e-3, tolerance, is_converged);
      if (const auto found = top ? free.build(*top) : std::nullopt;
          found && !(cost(*found) >= cost(best))) {
        best = *found;
      }
    }
    return best;
  }

  const Side& target_;
  Party party_;
  const Divergence& divergence_;
  Source side_;  ///< The target's.
  Question& question_;
  std::shared_ptr<const Learnt> learnt_;
  Sample few_;  ///< The first of the target's draws.
  FitPlan plan_;
};

Approximation approximate_distribution(const Side& target, std::string_view family,
                                       const ApproximateOptions& options) {
  check_options(options.estimate, /*has_sample=*/false);
  const EstimateOptions searching{.seed = options.estimate.seed,
                                  .threads = options.estimate.threads,
                                  .progress = options.estimate.progress};
  Question question(searching, Party::of(target));
  const AnyDistribution member = Search(target, family, options, question).nearest();
  const Side own(member);
  const bool is_forward = options.direction == Direction::forward;
  EstimateOptions measuring = options.estimate;
  measuring.seed = question.seed();
  return {member, estimate(options.divergence, is_forward ? target : own, is_forward ? own : target,
                           measuring)};
}

Approximation approximate_target(const Side& target, std::string_view family,
                                 const ApproximateOptions& options) {
  const Party party = Party::of(target);
  Question question(options.estimate, party);
  require_count("approximate", "n_samples", question.budget(), 2000, limits::samples);
  Search search(target, family, options, question);
  const AnyDistribution member = search.nearest();
  const Index spent = question.run().evaluated;
  // A fork with another seed has the target's proposal, and none of the draws that were fitted.
  const UnnormalizedState fresh = party.target->fork(search.learnt());
  std::array<Party, 2> parties{{{&fresh, party.model}, {nullptr, &Access::model(member)}}};
  if (options.direction == Direction::reverse) {
    std::swap(parties[0], parties[1]);
  }
  PairEstimate measured = question.divergence(options.divergence.detail_formula(), parties,
                                              question.budget() / 4, question.seed() + 1);
  measured.n_samples += spent;
  return {member, question.finished({std::move(measured)})};
}

}  // namespace
}  // namespace detail::inline api

Approximation approximate(const Side& target, std::string_view family,
                          const ApproximateOptions& options) {
  using namespace detail;
  if (target.sample() || target.is_list()) {
    refuse(std::string("approximate: the target must be one distribution or an Unnormalized") +
           (target.sample() ? "; a sample is for fit" : ", but it is a list"));
  }
  return ask(target, target, options.divergence, options.estimate,
             [&](const EstimateOptions& agreed) {
               return (target.unnormalized() ? approximate_target : approximate_distribution)(
                   target, family, {options.divergence, options.direction, agreed});
             });
}

}  // namespace relent
