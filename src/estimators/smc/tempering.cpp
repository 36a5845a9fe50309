// Sequential Monte Carlo with independent proposals. Each stage draws from the mixture that was
// fitted to the particles before it. The particles of the last few stages are weighted together by
// the balance heuristic (Cornuet et al. 2012), so the earlier and wider proposals guard the tails.
#include "estimators/smc/tempering.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <tuple>
#include <utility>

#include "core/checks.hpp"
#include "estimators/smc/mode_search.hpp"
#include "math/arrays.hpp"
#include "math/constants.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline smc {
namespace {

/// Differences of log densities are rounded to 1/64, which is nothing to a fit. The adaptation
/// then takes the same path when a constant is added to the target.
double coarse(double difference) { return std::rint(difference * 64) / 64; }

/// The particles of the last few stages.
class Population {
 public:
  [[nodiscard]] Index size() const { return std::ssize(records_); }

  /// Adds draws from `mixture`, or with none from the start.
  void add(const Evaluated& draws, const CurvedMixture* mixture) {
    const auto count = static_cast<double>(draws.y.size());
    if (mixture == nullptr) {
      start_count_ += count;
    } else {
      stages_.push_back({*mixture, std::log(count)});
      ++stage_;
      add_proposal(stages_.back(), y_, records_);
    }
    if (const double top = *std::ranges::max_element(draws.log_density); top > best_) {
      for (Record& record : records_) {
        record.log_target += coarse(best_ - top);
      }
      best_ = top;
    }
    std::vector<Index> alive;
    std::vector<Record> fresh;
    for (Index i = 0; i < draws.y.size(); ++i) {
      if (draws.log_density[i] > -infinity) {
        alive.push_back(i);
        fresh.push_back({.log_start = draws.log_start[i],
                         .log_target = coarse(draws.log_density[i] - best_) + draws.log_jacobian[i],
                         .stage = stage_});
      }
    }
    const Cloud y = draws.y.picked(alive);
    for (const Stage& stage : stages_) {
      add_proposal(stage, y, fresh);
    }
    y_.append(y);
    records_.insert(records_.end(), fresh.begin(), fresh.end());
    update_covers();
  }

  /// The weights at β, which sum to 1. `log_mass` gets the log of their former sum.
  [[nodiscard]] Vector weights(double beta, double* log_mass = nullptr) const {
    Vector logs(records_.size());
    std::ranges::transform(records_, logs.begin(),
                           [=](const Record& r) { return r.tempered(beta) - r.log_cover; });
    const double log_sum = normalise_logs(logs);
    if (log_mass != nullptr) {
      *log_mass = log_sum;
    }
    return logs;
  }

  /// The log of the target's integral over the modes that the particles have reached.
  [[nodiscard]] double log_mass() const {
    double log_sum = 0;
    std::ignore = weights(1, &log_sum);
    return best_ + log_sum;
  }

  /// The greatest β from `beta` on that keeps this effective size, to 1% of the step.
  [[nodiscard]] double reach(double beta, double least_size) const {
    double low = -745;
    double high = std::log(1 - beta);
    if (effective_size(weights(1)) >= least_size) {
      return 1;
    }
    while (high - low > 0.01) {
      const double middle = (low + high) / 2;
      (effective_size(weights(beta + std::exp(middle))) >= least_size ? low : high) = middle;
    }
    return beta + std::exp(low);
  }

  /// Forgets old stages, and particles that have no weight at β and would have less later.
  void prune(double beta) {
    constexpr Index window = 5;
    const Vector w = weights(beta);
    double mean_log_ratio = 0;
    for (Index i = 0; i < size(); ++i) {
      mean_log_ratio += w[i] > 0 ? w[i] * records_[i].log_ratio() : 0;
    }
    std::vector<Index> kept;
    for (Index i = 0; i < size(); ++i) {
      const Record record = records_[i];
      if ((record.stage > stage_ - window || record.stage == 0) &&
          (w[i] > 1e-11 || record.log_ratio() > mean_log_ratio ||
           size() < 20 * y_.dimension() + 40)) {
        records_[kept.size()] = record;
        kept.push_back(i);
      }
    }
    if (std::ssize(stages_) > window) {
      stages_.pop_front();
    }
    records_.resize(kept.size());
    y_ = y_.picked(kept);
  }

  [[nodiscard]] CurvedMixture refit(CurvedMixture mixture, double beta, Index most) const {
    double log_mass = 0;
    const Particles particles{y_, weights(beta, &log_mass)};
    Vector log_target(records_.size());
    std::ranges::transform(records_, log_target.begin(),
                           [&](const Record& r) { return r.tempered(beta) - log_mass; });
    return refitted(std::move(mixture), particles, log_target, most);
  }

 private:
  struct Record {
    double log_start = 0;
    double log_target = 0;  ///< Less a constant.
    Index stage = 0;
    /// The log of the sum, over the mixtures, of their number of draws times their density.
    double log_proposals = -infinity;
    double log_cover = 0;  ///< The same with the start among them.

    [[nodiscard]] double log_ratio() const { return log_target - log_start; }
    [[nodiscard]] double tempered(double beta) const {
      return (1 - beta) * log_start + beta * log_target;
    }
  };
  struct Stage {
    CurvedMixture mixture;
    double log_count;
  };

  static void add_proposal(const Stage& stage, const Cloud& y, std::vector<Record>& records) {
    const Vector logs = stage.mixture.log_densities(y);
    for_each_block(y.size(), [&](Index start, Index n) {
      for (Index i = start; i < start + n; ++i) {
        records[i].log_proposals = log_add_exp(records[i].log_proposals, stage.log_count + logs[i]);
      }
    });
  }

  void update_covers() {
    const double log_count = std::log(start_count_);
    for_each_block(size(), [&](Index start, Index n) {
      for (Record& record : std::span(records_).subspan(start, n)) {
        record.log_cover = log_add_exp(log_count + record.log_start, record.log_proposals);
      }
    });
  }

  Cloud y_;
  std::vector<Record> records_;
  std::deque<Stage> stages_;
  Index stage_ = 0;
  double start_count_ = 0;
  double best_ = -infinity;  ///< The greatest log density so far.
};

class Tempering {
 public:
  Tempering(const TargetDensity& density, Index budget, RandomStream stream, TargetRun& run)
      : density_(density),
        budget_(budget),
        stream_(stream),
        run_(run),
        first_(run.evaluated),
        search_(density, stream.child(0)),
        dimension_(density.free_dimension()),
        stage_size_(std::max(budget / 40, std::min(budget / 12, 4 * least_stage()))) {}

  Adapted adapt() {
    explore();
    int stalls = 0;
    int polishes = 0;
    bool has_jumped = false;
    for (;;) {
      const bool was_at_target = beta_ == 1;
      const bool must_end = run_.stopped() || spent() + stage_size_ > budget_ * 85 / 100;
      const double size = effective_size(population_.weights(beta_));
      // A poor proposal is mended before the target moves on, but not for ever.
      const auto wanted = static_cast<double>(std::max(stage_size_ / 8, least_stage() / 4));
      stalls = size < wanted && stalls < 2 ? stalls + 1 : 0;
      const double before = beta_;
      if (stalls == 0 && !was_at_target) {
        beta_ = std::min(population_.reach(beta_, std::max(size / 5, std::min(wanted, size / 2))),
                         unhurried_beta());
      }
      const bool jumps = beta_ < 1 && (must_end || spent() > budget_ * 65 / 100);
      has_jumped = has_jumped || jumps;
      beta_ = jumps ? 1 : beta_;
      population_.prune(beta_);
      result_.mixture = population_.refit(std::move(result_.mixture), beta_, most_components());
      polishes += was_at_target ? 1 : 0;
      if (jumps && !must_end) {
        // An ascent may still reach a mode that is too far, or too narrow, to temper towards.
        search_.extend(result_.mixture, population_.log_mass(), budget_ / 8, run_);
      } else if (was_at_target && !must_end && search_finds_modes()) {
        polishes = 0;
      } else if (must_end || (was_at_target && is_polished(polishes))) {
        result_.evaluations = spent();
        result_.is_cut_short = has_jumped && efficiency_ < 0.1;
        return std::move(result_);
      }
      draw_stage(next_size(before));
    }
  }

 private:
  [[nodiscard]] Index spent() const { return run_.evaluated - first_; }
  [[nodiscard]] Index least_stage() const { return 30 * dimension_ + 70; }
  [[nodiscard]] Index most_components() const {
    return std::clamp<Index>(stage_size_ / (10 * dimension_ + 20), 2, 64);
  }

  /// More adaptation pays while the share of the budget that it takes is less than it can gain.
  [[nodiscard]] bool is_polished(int polishes) const {
    return spent() > budget_ * 2 / 3 || polishes >= (efficiency_ > 0.7   ? 2
                                                     : efficiency_ > 0.4 ? 5
                                                                         : 12);
  }

  /// Short steps lose fewer modes, so none is much longer than a third of the budget requires.
  [[nodiscard]] double unhurried_beta() const {
    const double stages =
        static_cast<double>(budget_ - 3 * spent()) / 3 / static_cast<double>(stage_size_);
    return beta_ == 0 || stages < 1 ? 1 : std::max(beta_ * 1.7, std::pow(beta_, 1 - 1.5 / stages));
  }

  /// Searches until it has twice found next to nothing, and then no more.
  bool search_finds_modes() {
    const Index allowance = std::min(budget_ / 16, 4000 * (dimension_ + 1));
    while (empty_searches_ < 2 && spent() + allowance + 2 * stage_size_ <= budget_ * 85 / 100) {
      result_.last_found_mass =
          search_.extend(result_.mixture, population_.log_mass(), allowance, run_);
      if (result_.last_found_mass > 0) {
        empty_searches_ += result_.last_found_mass < 1e-3 ? 1 : 0;
        return true;
      }
      ++empty_searches_;
    }
    return false;
  }

  /// The stages shrink if the steps so far would not reach the target within the budget.
  [[nodiscard]] Index next_size(double last_beta) {
    if (last_beta > 0 && beta_ > last_beta) {
      pace_ = (pace_ + std::log(beta_ / last_beta)) / 2;
    }
    const double stages = 3 - std::log(std::max(beta_, 1e-30)) / pace_;
    const auto even =
        static_cast<Index>(static_cast<double>(6 * budget_ - 10 * spent()) / 10 / stages);
    return beta_ == 1 ? stage_size_
                      : std::min(std::max({even, least_stage(), stage_size_ / 4}), stage_size_);
  }

  /// Draws from the start until enough points have mass to fit a proposal to.
  void explore() {
    do {
      const Index count = std::max(budget_ / 16, std::min(budget_ / 4, least_stage()));
      const Evaluated draws = density_.at(density_.start_draws(count, stream_), run_);
      population_.add(draws, nullptr);
      search_.remember(draws, 4096);
      if (std::optional<CurvedNormal> whole = CurvedNormal::fit({draws.y, Vector(count, 1)})) {
        result_.mixture = {{std::move(*whole)}, {1}, {1}};
      }
    } while (population_.size() < 4 * dimension_ + 8 && spent() < budget_ / 2 && !run_.stopped());
    const std::string among = std::to_string(spent()) + " draws from start";
    if (run_.nans > 0) {
      refuse("log_density is NaN at " + std::to_string(run_.nans) + " of " + among + ", such as " +
             run_.first_nan + "; it must be -inf where there is no mass");
    }
    if (population_.size() == 0) {
      refuse("log_density is -inf at all of " + among +
             ": it has no mass, or start does not reach it");
    }
    if (result_.mixture.components.empty()) {
      refuse("n_samples is too small: " + among + " do not span its " + std::to_string(dimension_) +
             " dimensions");
    }
  }

  void draw_stage(Index count) {
    const Evaluated draws = density_.at(result_.mixture.draws(count, stream_), run_);
    population_.add(draws, &result_.mixture);
    search_.remember(draws, 256);
    if (beta_ == 1) {
      Vector weights = result_.mixture.log_densities(draws.y);
      for (Index i = 0; i < count; ++i) {
        weights[i] = draws.log_density[i] + draws.log_jacobian[i] - weights[i];
      }
      normalise_logs(weights);
      efficiency_ = effective_size(weights) / static_cast<double>(count);
    }
  }

  const TargetDensity& density_;
  Index budget_;
  RandomStream stream_;
  TargetRun& run_;
  Index first_;  ///< The evaluations that the run had made before.
  ModeSearch search_;
  Index dimension_;
  Index stage_size_;
  Population population_;
  Adapted result_;
  int empty_searches_ = 0;
  double beta_ = 0;
  double pace_ = 1;        ///< The recent rise of log β in a stage.
  double efficiency_ = 0;  ///< The effective size per draw of the last stage at β = 1.
};

}  // namespace

Adapted adapt_by_tempering(const TargetDensity& density, Index budget, RandomStream stream,
                           TargetRun& run) {
  return Tempering(density, budget, stream, run).adapt();
}

}  // namespace relent::detail::inline smc
