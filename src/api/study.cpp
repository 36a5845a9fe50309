#include "relent/study.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "api/estimate.hpp"
#include "api/methods.hpp"
#include "core/checks.hpp"
#include "core/compensated_sum.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "divergence/finiteness/supports.hpp"
#include "engine/rank_scheduler.hpp"
#include "engine/result.hpp"
#include "math/scalar.hpp"

namespace relent {
namespace detail::inline api {
namespace {

std::vector<StudyMethod> checked_methods(const StudyOptions& options) {
  std::vector<StudyMethod> methods = options.methods;
  if (methods.empty()) {
    methods = {Method::mc, Method::cv, Method::qmc};
    if (options.proposal) {
      methods.emplace_back(Method::importance);
    }
  }
  std::set<std::string> names;
  bool uses_proposal = false;
  for (const StudyMethod& method : methods) {
    const std::string called = "study: the method '" + method.name() + "' ";
    if (method.method() == Method::exact || method.method() == Method::quadrature) {
      refuse(called + "draws no samples, so it has no sample size to vary");
    }
    if (!method.method() && (method.name().empty() || !method.function())) {
      refuse(called + "needs both a name and a function");
    }
    if (!names.insert(method.name()).second) {
      refuse(called + "is given more than once");
    }
    uses_proposal = uses_proposal || method.method() == Method::importance;
  }
  if (options.proposal && !uses_proposal) {
    refuse("study: a proposal is given, but importance is not among the methods");
  }
  return methods;
}

/// Powers of 4 suit stratified and Sobol points.
std::vector<Index> ladder_up_to(Index largest) {
  std::vector<Index> sizes;
  for (Index size = 64; 2 * size <= largest; size *= 4) {
    sizes.push_back(size);
  }
  sizes.push_back(largest);
  return sizes;
}

struct Run {
  Trial trial{};
  double seconds = 0;
  std::vector<Warning> warnings{};
};

auto fields_of(Run& run) { return std::tie(run.trial, run.seconds, run.warnings); }

/// How far outside an interval the reference may lie through its own rounding or quadrature.
double slack_of(const Estimate& reference) {
  return 4 * std::numeric_limits<double>::epsilon() * std::abs(reference.value()) +
         (reference.n_samples() == 0 ? reference.std_error() : 0);
}

std::optional<double> coverage_of(std::span<const Run> runs, const Estimate& reference) {
  const double truth = reference.value();
  const double slack = slack_of(reference);
  double covered = 0;
  for (const Run& run : runs) {
    const std::optional<Interval>& interval = run.trial.interval;
    if (!interval) {
      return std::nullopt;
    }
    covered += interval->lower - slack <= truth && truth <= interval->upper + slack ? 1 : 0;
  }
  return covered / static_cast<double>(runs.size());
}

StudyRow summarise(std::span<const Run> runs, const Estimate& reference) {
  const double truth = reference.value();
  const auto count = static_cast<double>(runs.size());
  StudyRow row{.coverage = coverage_of(runs, reference)};
  double worst = 0;
  for (const Run& run : runs) {
    const double error = run.trial.value - truth;
    worst = std::abs(error) > std::abs(worst) ? error : worst;
    row.seconds += run.seconds / count;
  }
  row.bias = worst;
  row.rmse = std::abs(worst);
  if (worst != 0 && std::isfinite(worst)) {
    // Relative to the worst error, so that no square overflows or underflows.
    CompensatedSum sum;
    CompensatedSum squares;
    for (const Run& run : runs) {
      const double error = (run.trial.value - truth) / worst;
      sum.add(error);
      squares.add(square(error));
    }
    row.bias *= sum.value() / count;
    row.rmse *= std::sqrt(squares.value() / count);
  }
  return row;
}

std::optional<double> fitted_rate(const std::vector<StudyRow>& rows) {
  std::vector<std::pair<double, double>> logs;
  double sum_x = 0;
  for (const StudyRow& row : rows) {
    if (row.rmse > 0 && std::isfinite(row.rmse)) {
      logs.emplace_back(std::log(static_cast<double>(row.n_samples)), std::log(row.rmse));
      sum_x += logs.back().first;
    }
  }
  if (logs.size() < 2) {
    return std::nullopt;
  }
  const double mean_x = sum_x / static_cast<double>(logs.size());
  double cross = 0;
  double spread = 0;
  for (const auto& [x, y] : logs) {
    cross += (x - mean_x) * y;
    spread += square(x - mean_x);
  }
  return cross / spread;
}

/// What one method has shown so far.
struct Record {
  std::vector<StudyRow> rows;
  /// By code: the first message, and how many runs raised it.
  std::map<std::string, std::pair<std::string, Index>> warnings;

  void count_warnings(std::span<const Run> runs) {
    for (const Run& run : runs) {
      for (const Warning& warning : run.warnings) {
        ++warnings.try_emplace(warning.code, warning.message, 0).first->second.second;
      }
    }
  }
};

class Experiment {
 public:
  Experiment(const Divergence& divergence, const Distribution& p, const Distribution& q,
             const StudyOptions& options)
      : divergence_(divergence),
        p_(p),
        q_(q),
        options_(options),
        methods_(checked_methods(options)),
        repeats_(require_count("study", "repeats", options.repeats, 1, limits::repeats)),
        sizes_(ladder_up_to(
            require_count("study", "n_samples", options.n_samples, 1, limits::samples))),
        threads_(thread_count(options.threads)),
        seed_(options.seed ? *options.seed : fresh_seed()),
        monitor_(options.progress, 1),
        scheduler_(options.team, monitor_) {
    for (const Index size : sizes_) {
      total_ += static_cast<double>(size) * static_cast<double>(repeats_ * std::ssize(methods_));
    }
  }

  Study conduct() {
    try_methods();
    Study study{
        .title = title(), .reference = find_reference(), .repeats = repeats_, .seed = seed_};
    // Small sizes come first, so that a stop leaves every method with some rows.
    std::vector<Record> records(methods_.size());
    for (const Index size : sizes_) {
      for (std::size_t m = 0; m < methods_.size(); ++m) {
        add_row(methods_[m], size, study.reference, records[m]);
      }
    }
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      add_record(methods_[m].name(), records[m], study);
    }
    add_own_warnings(study);
    return study;
  }

 private:
  [[nodiscard]] std::string title() const {
    const std::optional<double> alpha = divergence_.alpha();
    return std::string(divergence_.name()) + (alpha ? "(" + format_number(*alpha) + ")" : "") +
           " of " + p_.distributions()[0].spec() + " from " + q_.distributions()[0].spec();
  }

  void require_samples_suit(Method method) const {
    const AnyDistribution& p = p_.distributions()[0];
    require_same_space({Access::model(p), Access::model(q_.distributions()[0])});
    const std::string name(to_string(method));
    require_count("study", "n_samples for " + name, sizes_.back(), 1,
                  limits::sample_values / p.dimension());
    for (Index c = 0; c < p.dimension() && method == Method::counts; ++c) {
      if (p.space(c) != Space::discrete) {
        refuse("study: the method 'counts' is for discrete distributions");
      }
    }
  }

  /// What a method for samples sees of a side: `size` draws, and not the density.
  static Side drawn(const Side& side, Index size, RandomStream stream) {
    const AnyDistribution& distribution = side.distributions()[0];
    return Sample(distribution.rvs(size, stream), distribution.dimension());
  }

  /// So that a method's refusal does not wait for a long reference run.
  void try_methods() {
    for (const StudyMethod& method : methods_) {
      const std::optional<Method> built_in = method.method();
      if (built_in && is_for_samples(*built_in)) {
        require_samples_suit(*built_in);
        run_once(method, sizes_.front(), seed_);
      } else if (built_in) {
        run_once(method, 1, seed_);
      }
    }
  }

  Estimate find_reference() {
    // At the rate of plain Monte Carlo, this halves the standard error of a row's bias or better.
    const double wanted = static_cast<double>(std::max<Index>(4 * repeats_, 256)) *
                          static_cast<double>(sizes_.back());
    const double length = std::clamp(wanted, 0x1p20, static_cast<double>(limits::samples));
    const ProgressCallback relay = [&](const Progress& progress) {
      monitor_.report(progress.fraction * length / (length + total_));
      return !monitor_.stopped();
    };
    ProgressMonitor monitor(relay, 1);
    RankScheduler scheduler(options_.team, monitor);
    PairProgress progress(monitor, static_cast<Index>(length), &scheduler);
    const Pair pair{Access::model(p_.distributions()[0]), Access::model(q_.distributions()[0])};
    require_same_space(pair);
    const PairEstimate found = estimate_pair({.divergence = divergence_,
                                              .pair = pair,
                                              .stream = RandomStream(seed_).child(0),
                                              .n_samples = static_cast<Index>(length),
                                              .threads = threads_,
                                              .tolerance = std::nullopt,
                                              .proposal = nullptr,
                                              .progress = progress},
                                             {});
    if (std::isinf(found.value)) {
      refuse("study: errors cannot be measured against an infinite " +
             std::string(divergence_.name()) + "." +
             (found.warnings.empty() ? "" : " " + found.warnings.front().message));
    }
    done_ = static_cast<double>(found.n_samples);
    total_ += done_;
    EstimateData data = reduce({found}, Reduction::sum);
    data.seed = seed_;
    return to_estimate(std::move(data));
  }

  /// `samples` are those of the row in hand.
  bool report(double samples) {
    monitor_.report((done_ + samples) / total_);
    return !monitor_.stopped();
  }

  Run run_once(const StudyMethod& method, Index size, std::uint64_t seed) {
    const Stopwatch stopwatch;
    if (const std::optional<Method> built_in = method.method()) {
      const auto relay = [&](const Progress& progress) {
        return report((static_cast<double>(finished_) + progress.fraction) *
                      static_cast<double>(size));
      };
      const bool from_samples = is_for_samples(*built_in);
      const Estimate result = estimate_without_cross_check(
          divergence_, from_samples ? drawn(p_, size, RandomStream(seed).child(0)) : p_,
          from_samples ? drawn(q_, size, RandomStream(seed).child(1)) : q_,
          {.method = *built_in,
           .n_samples = from_samples ? std::nullopt : std::optional(size),
           .seed = seed,
           .threads = 1,
           .proposal = built_in == Method::importance ? options_.proposal : std::nullopt,
           .progress = relay});
      return {{result.value(), result.interval()}, stopwatch.seconds(), result.warnings()};
    }
    const Trial trial = method.function()(size, seed);
    if (std::isnan(trial.value)) {
      refuse("study: the method '" + method.name() + "' gave nan for " + std::to_string(size) +
             " samples and the seed " + std::to_string(seed));
    }
    return {trial, stopwatch.seconds()};
  }

  void add_row(const StudyMethod& method, Index size, const Estimate& reference, Record& record) {
    // Methods share their seeds, so a row does not depend on what else is in the study.
    const RandomStream seeds = RandomStream(seed_).child(size);
    std::vector<Run> runs(repeats_);
    finished_ = 0;
    scheduler_.fill(runs, [&](Index first, Index stride, Index count) {
      parallel_for(count, threads_, [&](Index own) {
        if (report(static_cast<double>(finished_) * static_cast<double>(size))) {
          const Index i = first + own * stride;
          runs[i] = run_once(method, size, seeds.child(i)());
          finished_ += stride;
        }
      });
    });
    if (scheduler_.stopped()) {
      return;
    }
    done_ += static_cast<double>(repeats_) * static_cast<double>(size);
    StudyRow& row = record.rows.emplace_back(summarise(runs, reference));
    row.method = method.name();
    row.n_samples = size;
    record.count_warnings(runs);
  }

  static void add_record(const std::string& name, const Record& record, Study& study) {
    study.rows.insert(study.rows.end(), record.rows.begin(), record.rows.end());
    study.rates.push_back({name, fitted_rate(record.rows)});
    for (const auto& [code, seen] : record.warnings) {
      study.warnings.push_back({code, name + ", in " + std::to_string(seen.second) + " of " +
                                          std::to_string(study.repeats * std::ssize(record.rows)) +
                                          " runs: " + seen.first});
    }
  }

  void add_own_warnings(Study& study) const {
    const double error = study.reference.std_error();
    if (std::any_of(study.rows.begin(), study.rows.end(),
                    [error](const StudyRow& row) { return row.rmse < 3 * error; })) {
      study.warnings.push_back(
          {"coarse_reference",
           "Some RMSE is under 3 times the reference's own error, so its row cannot be trusted."});
    }
    if (scheduler_.stopped()) {
      study.warnings.push_back(
          {"interrupted", "The work was stopped, and these are the rows that were finished."});
    }
  }

  const Divergence& divergence_;
  Side p_;
  Side q_;
  const StudyOptions& options_;
  std::vector<StudyMethod> methods_;
  Index repeats_;
  std::vector<Index> sizes_;
  Index threads_;
  std::uint64_t seed_;
  ProgressMonitor monitor_;
  RankScheduler scheduler_;
  /// Work is counted in samples.
  double total_ = 0;
  double done_ = 0;
  /// Repeats of the row in hand.
  std::atomic<Index> finished_ = 0;
};

}  // namespace
}  // namespace detail::inline api

Study study(const Divergence& divergence, const Distribution& p, const Distribution& q,
            const StudyOptions& options) {
  const auto describe = [&] {
    std::string job = detail::describe_job(divergence, p, q, options.n_samples, options.proposal);
    for (const StudyMethod& method : options.methods) {
      job += method.name();
    }
    return job + std::to_string(options.repeats);
  };
  return detail::on_every_rank(options, describe, [&](const StudyOptions& agreed) {
    return detail::Experiment(divergence, p, q, agreed).conduct();
  });
}

}  // namespace relent
