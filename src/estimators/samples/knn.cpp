// The two nearest-neighbour methods: their checks, the order of their steps, and their warnings.
#include <algorithm>
#include <cmath>
#include <string>

#include "core/checks.hpp"
#include "core/parallel.hpp"
#include "distributions/model/sample.hpp"
#include "estimators/samples/chart.hpp"
#include "estimators/samples/free_columns.hpp"
#include "estimators/samples/known_side.hpp"
#include "estimators/samples/overlap.hpp"
#include "estimators/samples/pilots.hpp"
#include "estimators/samples/preparation.hpp"
#include "estimators/samples/ratio_means.hpp"
#include "estimators/samples/ties.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline samples {
namespace {

constexpr Index most_columns = 256;
constexpr Index textbook_neighbors = 5;

bool have_same_rows(const Sample& a, const Sample& b) {
  if (!a.weights().empty() || !b.weights().empty()) {
    return std::ranges::equal(a.values(), b.values()) &&
           std::ranges::equal(a.weights(), b.weights());
  }
  if (a.size() != b.size() || std::ranges::max(a.values()) != std::ranges::max(b.values())) {
    return false;
  }
  const auto sorted = [](const Sample& sample) {
    return rows_of(sample, positions_below(sample.dimension()))
        .picked(sorted_order(sample.values(), sample.dimension(), 0))
        .values;
  };
  return sorted(a) == sorted(b);
}

/// The neighbours' correction of the pilots is mostly noise while it is no larger than the standard
/// error, so most of it is then dropped. One that stands shows that the pilots are wrong, and the
/// more dimensions there are, the more of their fault is too fine for a ball to find.
void weigh_correction(double by_pilots, Index dimension, PairEstimate& estimate) {
  const double error = estimate.std_error;
  const double correction = estimate.value - by_pilots;
  if (!std::isfinite(correction) || !(error > 0)) {
    return;
  }
  const double dropped = 0.85 * correction / (1 + square(square(correction / (1.5 * error))));
  estimate.value -= dropped;
  // One far row can put the pilots out by any amount, which says little of the rest.
  const double kept = std::min(std::abs(correction - dropped), 8 * error);
  estimate.std_error = std::hypot(error, kept * (1 - 1 / static_cast<double>(dimension)) / 2);
}

class Knn {
 public:
  Knn(const SampleTask& task, Method method)
      : task_(task), is_textbook_(method == Method::knn_textbook) {}

  PairEstimate run() {
    require_learnable_by_knn(task_.formula);
    require_count("knn", "the number of columns", task_.dimension(), 1, most_columns);
    for_each_sample([&](Source source) { require_rows(source, sample(source).size(), " rows"); });
    columns_ = free_columns(task_);
    if (const std::optional<Index> column =
            task_.has_two_samples() ? std::nullopt : first_dependent_column(task_)) {
      refuse("knn: " + column_name(sample(task_.sampled()), *column) +
             " is constant or a linear function of earlier columns; use classifier");
    }
    if (task_.has_two_samples() &&
        (columns_.empty() || have_same_rows(sample(Source::p), sample(Source::q)))) {
      return same_rows();
    }
    prepare_rows();
    if (!task_.has_two_samples()) {
      if (const std::optional<Index> row = read_known_side()) {
        return outside_support(task_, *row);
      }
    }
    if (is_textbook_) {
      standardise();
    }
    build_densities();
    return finish(average_over_points(task_, sides_, is_textbook_ ? 0.2 : 0.4));
  }

 private:
  [[nodiscard]] const Sample& sample(Source source) const { return *task_.sides[source].sample; }

  template <class Visit>
  void for_each_sample(const Visit& visit, Index threads = 1) const {
    parallel_for(2, threads, [&](Index i) {
      if (task_.sides[sources[i]].sample != nullptr) {
        visit(sources[i]);
      }
    });
  }

  [[nodiscard]] bool report(double fraction) const {
    task_.monitor.report(fraction);
    return !task_.monitor.stopped();
  }

  void require_rows(Source source, Index rows, const std::string& kind) const {
    // A pilot's covariance needs more rows than columns, after a fold is left out.
    const Index least =
        is_textbook_ ? std::max(task_.neighbors.value_or(textbook_neighbors), task_.dimension()) + 1
                     : std::max(task_.neighbors.value_or(0) + 1, 2 * task_.dimension() + 6);
    if (rows < least) {
      refuse("knn: too few rows: it needs at least " + std::to_string(least) + kind + ", but " +
             task_.sides[source].name + " has " + std::to_string(rows));
    }
  }

  /// Values at or beyond these are spread inward. For two samples that is each end.
  [[nodiscard]] Interval support_of(Index column) const {
    return task_.has_two_samples()    ? Interval{infinity, -infinity}
           : task_.model() != nullptr ? task_.model()->support(column)
                                      : Interval{-infinity, infinity};
  }

  /// Leaves the rows without ties, in a random order that is the same for any seed.
  void prepare_rows() {
    const RandomStream fixed(0);
    BySource<Ties> ties;
    for_each_sample(
        [&](Source source) {
          const RandomStream stream = fixed.child(static_cast<std::uint64_t>(source));
          Rows rows = rows_of(sample(source), columns_);
          const Rows other = task_.has_two_samples() ? rows_of(sample(opposite(source)), columns_)
                                                     : Rows{rows.dimension};
          ties[source] = untie(
              rows, other, [&](Index c) { return support_of(columns_[c]); }, stream.child(0));
          require_rows(source, rows.size(), " distinct rows");
          // The folds must not depend on the order in which the rows came.
          if (!is_textbook_ && ties[source].share == 0) {
            rows = rows.picked(sorted_order(rows.values, rows.dimension, 0));
          }
          rows_[source] = rows.picked(random_order(rows.size(), stream.child(1)));
        },
        task_.threads);
    if (ties[Source::p].share > 0 && ties[Source::q].share > 0) {
      BySource<Rows> recorded;
      for (const Source source : sources) {
        recorded[source] = rows_of(sample(source), columns_).picked(rows_[source].origins);
      }
      widen_shared_atoms(rows_, recorded, fixed.child(2));
    }
    const Source worst = ties[Source::q].share > ties[Source::p].share ? Source::q : Source::p;
    if (std::optional<Warning> warning = warn_of_ties(
            ties[worst], column_name(sample(task_.sampled()), columns_[ties[worst].column]) +
                             " of " + task_.sides[worst].name)) {
      warnings_.push_back(std::move(*warning));
    }
  }

  /// Returns a row of the sample that makes the divergence infinite, if there is one.
  std::optional<Index> read_known_side() {
    const Source sampled = task_.sampled();
    const Rows& rows = rows_[sampled];
    if (task_.formula.draws_from(sampled)) {
      const std::vector<double>& known = sides_[sampled].known = model_log_densities(task_, rows);
      const auto outside = std::find(known.begin(), known.end(), -infinity);
      if (outside != known.end() && task_.is_unbounded(sampled)) {
        return rows.origins[outside - known.begin()];
      }
    }
    if (task_.formula.draws_from(opposite(sampled))) {
      // Enough that their noise is small beside the sample's.
      const Index count =
          std::clamp<Index>(4 * rows.size(), 4096, std::max<Index>(rows.size(), 1 << 18));
      Draws draws = draw_from_model(task_, count, rows.dimension);
      sides_[opposite(sampled)].points = std::move(draws.rows);
      sides_[opposite(sampled)].known = std::move(draws.log_densities);
    }
    return std::nullopt;
  }

  void standardise() {
    std::vector<const Rows*> samples;
    for_each_sample([&](Source source) { samples.push_back(&rows_[source]); });
    const Chart chart = standardising_chart(samples);
    for (const Source source : sources) {
      ChartedSide& side = sides_[source];
      const std::vector<double> log_jacobians =
          chart.apply(rows_[source].size() > 0 ? rows_[source] : side.points, task_.threads);
      std::transform(side.known.begin(), side.known.end(), log_jacobians.begin(),
                     side.known.begin(), std::minus());
    }
  }

  /// More neighbours lower the noise, and raise the bias that the pilots leave, the more so in more
  /// dimensions. The larger of two samples gets more, so that the two balls are alike and their
  /// biases cancel.
  [[nodiscard]] Index neighbors_in(Source source) const {
    if (task_.neighbors || is_textbook_) {
      return task_.neighbors.value_or(textbook_neighbors);
    }
    const Index size = sizes_[source];
    const Index smaller = task_.has_two_samples() ? std::min(size, sizes_[opposite(source)]) : size;
    const double most = std::min(std::sqrt(static_cast<double>(smaller)), 64.0);
    const auto dimension = static_cast<double>(std::min<Index>(std::ssize(columns_), 5));
    const Index base = std::max<Index>(std::lround(most / dimension), 3);
    return std::min((base * size + smaller / 2) / smaller, 4 * base);
  }

  void build_densities() {
    BySource<Pilot> pilots;
    if (!is_textbook_) {
      pilots = fit_pilots(rows_, task_.threads, [&] { return report(0.15); });
    }
    sizes_ = {rows_[Source::p].size(), rows_[Source::q].size()};
    for_each_sample(
        [&](Source source) {
          ChartedSide& side = sides_[source];
          side.points = std::move(rows_[source]);
          side.density.emplace(side.points, neighbors_in(source), std::move(pilots[source]));
        },
        task_.threads);
  }

  /// Where a sample has no rows its density is a guess, so the error grows by half of what rests on
  /// it.
  void inflate_error_for_overlap(Source source, RatioMeans& means) {
    const std::optional<SampleDensity>& other = sides_[opposite(source)].density;
    const bool is_unbounded = task_.is_unbounded(source);
    if (!other || !(is_unbounded || task_.formula.needs_overlap())) {
      return;
    }
    // Without pilots, a point far from a sample is still given the mass of k rows.
    const double rows = is_textbook_ ? static_cast<double>(other->neighbors()) : 2;
    const double mass = rows / static_cast<double>(sizes_[opposite(source)]);
    const Unseen unseen =
        unseen_part(means.log_ratios[source], sides_[source].points.weights, mass);
    if (unseen.share > std::min(is_unbounded ? 0.02 + 10 * mass : 1, 0.9)) {
      warnings_.push_back(poor_overlap(source, unseen.share));
      means.estimate.std_error = std::hypot(means.estimate.std_error, unseen.excess / 2);
    }
  }

  void warn_of_dimension() {
    const Index rows = task_.has_two_samples() ? std::ranges::min(sizes_) : sizes_[task_.sampled()];
    const auto dimension = static_cast<double>(columns_.size());
    if (dimension > 2 && std::pow(3, dimension) > static_cast<double>(rows)) {
      warnings_.push_back(
          {"high_dimension", "With " + std::to_string(rows) + " rows in " +
                                 std::to_string(columns_.size()) +
                                 " dimensions no neighbour is near, and the bias may be far larger "
                                 "than the standard error."});
      return;
    }
    const auto is_thin = [&](const ChartedSide& side) {
      return side.density && side.density->intrinsic_dimension() < 0.72 * dimension;
    };
    if (dimension > 1 && std::ranges::any_of(sides_, is_thin)) {
      const bool is_entropy = !task_.has_two_samples() && task_.model() == nullptr;
      warnings_.push_back({is_entropy ? "upper_bound" : "lower_bound",
                           std::string("The true value may lie ") +
                               (is_entropy ? "below" : "above") +
                               " the interval, because the rows lie near a curve or a surface that "
                               "is thinner than their spacing."});
    }
  }

  PairEstimate finish(RatioMeans means) {
    if (!std::isfinite(means.estimate.value) || std::isnan(means.estimate.std_error)) {
      refuse("knn: p and q are too far apart for " + task_.formula.name() + " to be estimated");
    }
    if (!is_textbook_) {
      weigh_correction(means.by_pilots, std::ssize(columns_), means.estimate);
    }
    if (means.shared >= 0.005 && warnings_.empty()) {
      warnings_.push_back({"ties",
                           "p and q have rows in common, so they are not independent. A row was "
                           "not counted as a neighbour of its twin."});
    }
    for (const Source source : sources) {
      inflate_error_for_overlap(source, means);
    }
    warn_of_dimension();
    means.estimate.warnings = std::move(warnings_);
    return std::move(means.estimate);
  }

  const SampleTask& task_;
  bool is_textbook_;
  std::vector<Index> columns_;
  /// The samples' rows, until `sides_` takes them.
  BySource<Rows> rows_;
  BySource<Index> sizes_{};
  BySource<ChartedSide> sides_;
  std::vector<Warning> warnings_;
};

}  // namespace

void require_learnable_by_knn(const Formula& formula) {
  for (const auto& integrand : formula.integrands()) {
    const bool grows_as_power =
        integrand->growth(Source::p).rate > 0 || integrand->growth(Source::q).rate > 0;
    if (grows_as_power || !integrand->is_smooth_at_crossings()) {
      refuse("knn cannot estimate " + formula.name() +
             (grows_as_power ? ", which is decided by tails that a sample barely reaches"
                             : ", for which noise in the densities may pass for a difference") +
             "; use the method classifier");
    }
  }
}

PairEstimate estimate_by_knn(const SampleTask& task) {
  return with_independent_rows(task,
                               [](const SampleTask& own) { return Knn(own, Method::knn).run(); });
}

PairEstimate estimate_by_textbook_knn(const SampleTask& task) {
  return with_independent_rows(
      task, [](const SampleTask& own) { return Knn(own, Method::knn_textbook).run(); });
}

}  // namespace relent::detail::inline samples
