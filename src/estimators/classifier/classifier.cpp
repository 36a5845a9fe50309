// The method `classifier`: the order of its steps, what it does about bias, and its warnings.
#include "estimators/classifier/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "distributions/model/sample.hpp"
#include "estimators/classifier/one_step.hpp"
#include "estimators/classifier/ratio_tail.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/known_side.hpp"
#include "estimators/samples/overlap.hpp"
#include "estimators/samples/resolution.hpp"
#include "estimators/samples/rounding.hpp"

namespace relent::detail::inline classifier {
namespace {

/// The first row at which the model has no mass, though rounding cannot have put it there.
std::optional<Index> row_outside_support(const SampleTask& task) {
  const Sample& sample = *task.sides[task.sampled()].sample;
  const std::vector<double> logs = model_log_densities(task, sample.values());
  if (std::ranges::count(logs, -infinity) == 0) {
    return std::nullopt;
  }
  std::vector<bool> is_at_edge(sample.size());
  for (Index c = 0; c < sample.dimension(); ++c) {
    const std::vector<double> x = column_of(sample, c);
    const double reach = rounding_grid(x).value_or(Grid()).step / 2;
    const Interval support = task.model()->support_of(c).value_or(Interval{-infinity, infinity});
    for (Index row = 0; row < sample.size() && task.model()->space_of(c) != Space::discrete;
         ++row) {
      is_at_edge[row] = is_at_edge[row] || std::abs(x[row] - support.lower) <= reach ||
                        std::abs(x[row] - support.upper) <= reach;
    }
  }
  for (Index row = 0; row < sample.size(); ++row) {
    if (logs[row] == -infinity && !is_at_edge[row]) {
      return row;
    }
  }
  return std::nullopt;
}

/// Puts draws of the model on its side, rounded as the sample is. Both sides then get the model's
/// log density as one more column, in place of the last if the others decide that.
void add_draws(const SampleTask& task, BySource<Sample>& samples, std::vector<Warning>& warnings) {
  const Index dimension = task.dimension();
  const Index size = samples[task.sampled()].size();
  const Index count = std::clamp<Index>(3 * size, 1000, std::max<Index>(size, 8192));
  samples[opposite(task.sampled())] =
      Sample(draw_from_model(task, count, dimension).rows.values, dimension);
  share_rounding(samples, warnings, task.threads);
  const Index kept = dimension - (task.model()->space_of(0) == Space::simplex ? 1 : 0);
  for (Sample& sample : samples) {
    // In one dimension the models need no help to find where the density is high.
    const std::vector<double> logs = dimension > 1 ? model_log_densities(task, sample.values())
                                                   : std::vector<double>(sample.size());
    std::vector<double> values;
    for (Index row = 0; row < sample.size(); ++row) {
      std::copy_n(&sample.values()[row * dimension], kept, std::back_inserter(values));
      values.push_back(std::clamp(logs[row], -1e300, 1e300));
    }
    sample = Sample(std::move(values), kept + 1, {.weights = options_of(sample).weights});
  }
}

Warning lower_bound(const std::string& cause) {
  return {"lower_bound", "The true value may lie above the interval, because " + cause + "."};
}

std::optional<PairEstimate> classify(const SampleTask& task, double most_rows,
                                     const std::function<bool(double)>& go_on) {
  const Sample& first = *task.sides[task.sampled()].sample;
  BySource<Sample> samples{first, first};
  BySource<double> times{1, 1};
  for (const Source source : sources) {
    if (const Operand& side = task.sides[source]; side.sample != nullptr) {
      samples[source] = thinned(*side.sample, most_rows);
      const double kept =
          static_cast<double>(samples[source].size()) / static_cast<double>(side.sample->size());
      times[source] = std::max(side.autocorrelation_time * kept, 1.0);
    }
  }
  std::vector<Warning> warnings;
  if (task.model() != nullptr) {
    add_draws(task, samples, warnings);
  }
  const PooledRows rows(samples, times, task.threads);
  const std::optional<HeldOutRatios> ratios =
      cross_fit(rows, task.estimators.empty() ? default_log_ratio_estimators() : task.estimators,
                task.threads, go_on);
  if (!ratios) {
    return std::nullopt;
  }
  PairEstimate result =
      estimate_from_ratios(task.formula, rows, *ratios, /*extrapolates_tails=*/true, task.threads);
  result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
  return result;
}

}  // namespace

PairEstimate estimate_from_ratios(const Formula& formula, const PooledRows& rows,
                                  const HeldOutRatios& replicas, bool extrapolates_tails,
                                  Index threads) {
  const std::vector<double> mean = mean_of_replicas(replicas);
  const auto needs_tail = [&](Source source) {
    return !formula.growth(source).is_bounded() || formula.needs_overlap();
  };
  BySource<std::optional<RatioTail>> tails;
  std::array<PairEstimate, 4> estimates;  // From each replica, and from their mean.
  parallel_for(2 + std::ssize(estimates), threads, [&](Index job) {
    if (const Index k = job - 2; k >= 0) {
      estimates[k] = one_step_estimate(formula, rows, k < 3 ? replicas[k] : mean);
    } else if (needs_tail(sources[job])) {
      tails[sources[job]].emplace(rows, mean, sources[job]);
    }
  });
  const double of_one_replica =
      estimates[0].value / 3 + estimates[1].value / 3 + estimates[2].value / 3;
  PairEstimate result = std::move(estimates[3]);
  // The models' noise lowers the value in proportion to its variance. Two replicas share half their
  // rows, so the mean of three has 2/3 of the variance of one, and twice their gap remains.
  const double lost =
      std::isfinite(of_one_replica) ? 2 * std::max(result.value - of_one_replica, 0.0) : 0;
  // Stacking shrinks noisy models by the share of their variance that is noise, which loses more.
  const double noise_share = lost < result.value / 3 ? lost / result.value : 1.0 / 3;
  const double correction = lost / (1 - noise_share);
  const BySource<double> sizes{rows.effective_size(Source::p), rows.effective_size(Source::q)};
  const double sampling_error =
      std::hypot(result.std_error, resolution(formula, sizes, rows.width()));

  std::optional<Warning> doubt;
  if (correction > 2 * sampling_error || (noise_share > 0.2 && result.value > 2 * sampling_error)) {
    doubt = lower_bound("models that see more rows find a clearly larger difference");
  } else if (std::ranges::min(sizes) <
             2 * static_cast<double>(rows.width()) + (formula.range().upper < infinity ? 0 : 40)) {
    doubt = lower_bound("there are too few rows for the models to learn the ratio");
  }
  result.value += correction;
  result.std_error = std::hypot(sampling_error, correction / 2, rows.leakage() * result.value);
  for (const Source source : sources) {
    if (formula.growth(source).rate > 0) {
      doubt = lower_bound(formula.name() + " is decided by tails that a sample barely reaches");
    }
    const bool is_unbounded = !formula.growth(source).is_bounded();
    if (!tails[source]) {
      continue;
    }
    const RatioTail& tail = *tails[source];
    const Unseen unseen = tail.beyond(2);
    const double least_share =
        is_unbounded ? std::max(1.5 * sampling_error, 0.02 + 12 / sizes[opposite(source)]) : 1;
    const bool overlap_is_poor = unseen.share > std::min(least_share, 0.9);
    if (overlap_is_poor) {
      result.warnings.push_back(poor_overlap(source, unseen.share));
    }
    const double growth = overlap_is_poor                      ? unseen.excess / 2
                          : is_unbounded && extrapolates_tails ? tail.unseen_growth()
                                                               : 0;
    result.std_error = std::hypot(result.std_error, growth);
    if (overlap_is_poor || growth > 2 * sampling_error) {
      doubt = lower_bound("the rows cannot show how large the ratio of the densities becomes");
    }
  }
  if (doubt) {
    result.warnings.push_back(std::move(*doubt));
  }
  result.value = std::clamp(result.value, -largest_double, formula.range().upper);
  return result;
}

PairEstimate estimate_by_classifier_on_some_rows(const SampleTask& task, double most_rows) {
  return *classify(task, most_rows, [](double /*done*/) { return true; });
}

PairEstimate estimate_by_classifier(const SampleTask& task) {
  if (!task.has_two_samples() && task.model() == nullptr) {
    refuse("the method classifier tells two sides apart, and entropy has one; use knn or counts");
  }
  for (const Operand& side : task.sides) {
    if (side.sample != nullptr && side.sample->size() < 2 * fold_count) {
      refuse("classifier: too few rows: it needs at least 8 rows, but " + side.name + " has " +
             std::to_string(side.sample->size()));
    }
  }
  if (task.model() != nullptr && task.is_unbounded(task.sampled())) {
    if (const std::optional<Index> row = row_outside_support(task)) {
      return outside_support(task, *row);
    }
  }
  // Past this many rows, what the models cannot learn outweighs the noise.
  const double most_rows = std::min(0x1p18, 0x1p23 / static_cast<double>(task.dimension()));
  const std::optional<PairEstimate> whole = classify(task, most_rows, [&](double done) {
    task.monitor.report(done);
    return !task.monitor.stopped();
  });
  return whole ? *whole : estimate_by_classifier_on_some_rows(task, 1024);
}

}  // namespace relent::detail::inline classifier
