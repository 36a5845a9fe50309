// The standard error is that of a jackknife that deletes a random group of rows at a time, taken to
// first order: a row counts once as a point of the mean, and once for each point that has it as a
// neighbour.
#include "estimators/samples/ratio_means.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "core/parallel.hpp"
#include "estimators/samples/pilots.hpp"
#include "math/batch.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline samples {
namespace {

/// Row i is in the group i % group_count.
constexpr Index group_count = 64;
using Groups = std::array<double, group_count>;

/// Weighted sums of one integrand over some of one side's points.
struct Sums {
  /// By the group of the point.
  Groups values{};
  /// With as much noise again in each log ratio.
  double noisier = 0;
  /// At the ratios of the pilots alone.
  double by_pilots = 0;
  /// The slope in each side's log density, shared out among the groups of the point's neighbours.
  BySource<Groups> slopes{};
};

struct Tally {
  Groups weights{};
  std::vector<Sums> integrands{};
  Index shared = 0;
};

double total(const Groups& groups) { return std::accumulate(groups.begin(), groups.end(), 0.0); }

void add(const Groups& from, Groups& to) {
  std::transform(from.begin(), from.end(), to.begin(), to.begin(), std::plus());
}

void add(const Tally& from, Tally& to) {
  add(from.weights, to.weights);
  to.shared += from.shared;
  to.integrands.resize(from.integrands.size());
  for (std::size_t j = 0; j < from.integrands.size(); ++j) {
    add(from.integrands[j].values, to.integrands[j].values);
    to.integrands[j].noisier += from.integrands[j].noisier;
    to.integrands[j].by_pilots += from.integrands[j].by_pilots;
    for (const Source side : sources) {
      add(from.integrands[j].slopes[side], to.integrands[j].slopes[side]);
    }
  }
}

/// Adds what each group holds beyond its due by weight, times `factor`.
void add_excess(const Groups& sums, const Groups& weights, double factor, Groups& to) {
  const double mean = total(sums) / total(weights);
  for (Index g = 0; g < group_count; ++g) {
    to[g] += factor * (sums[g] - mean * weights[g]);
  }
}

Groups weights_by_group(const Rows& rows) {
  Groups weights{};
  for (Index i = 0; i < rows.size(); ++i) {
    weights[i % group_count] += rows.weights[i];
  }
  return weights;
}

class Averager {
 public:
  Averager(const SampleTask& task, const BySource<ChartedSide>& sides)
      : task_(task), sides_(sides) {
    double variance = 0;
    for (const Source source : sources) {
      const ChartedSide& side = sides[source];
      variance += side.density ? side.density->noise_variance() : 0;
      if (task.formula.draws_from(source)) {
        result_.log_ratios[source].resize(side.points.size());
        point_count_ += static_cast<double>(side.points.size());
      }
    }
    noise_ = std::sqrt(variance);
  }

  /// False if it was stopped.
  bool visit_all(double done) {
    std::atomic<Index> visited = 0;
    for (const Source source : sources) {
      const auto& density = sides_[source].density;
      const Index size = std::ssize(result_.log_ratios[source]);
      std::vector<Tally> tallies((size + batch_size - 1) / batch_size);
      parallel_for(std::ssize(tallies), task_.threads, [&](Index block) {
        if (task_.monitor.stopped()) {
          return;
        }
        std::vector<Index> rows = positions_below(std::min(batch_size, size - block * batch_size));
        for (Index& row : rows) {
          row += block * batch_size;
          row = density ? density->tree().order()[row] : row;
        }
        tallies[block] = visit(source, rows);
        const auto count = static_cast<double>(visited += std::ssize(rows));
        task_.monitor.report(done + (1 - done) * count / point_count_);
      });
      if (task_.monitor.stopped()) {
        return false;
      }
      for (const Tally& tally : tallies) {
        add(tally, tallies_[source]);
      }
    }
    return true;
  }

  void visit_few() {
    for (const Source source : sources) {
      std::vector<double>& log_ratios = result_.log_ratios[source];
      log_ratios.resize(std::min(std::ssize(log_ratios), batch_size));
      if (!log_ratios.empty()) {
        tallies_[source] = visit(source, positions_below(std::ssize(log_ratios)));
      }
    }
  }

  RatioMeans close() {
    const std::size_t count = task_.formula.integrands().size();
    std::vector<Scaled> integrals(count);
    std::vector<Scaled> noisier(count);
    std::vector<Scaled> by_pilots(count);
    for (const Source source : sources) {
      const Tally& tally = tallies_[source];
      for (std::size_t j = 0; j < tally.integrands.size(); ++j) {
        integrals[j].value += total(tally.integrands[j].values) / total(tally.weights);
        noisier[j].value += tally.integrands[j].noisier / total(tally.weights);
        by_pilots[j].value += tally.integrands[j].by_pilots / total(tally.weights);
      }
      if (tally.shared > 0) {
        result_.shared =
            std::max(result_.shared, static_cast<double>(tally.shared) /
                                         static_cast<double>(result_.log_ratios[source].size()));
      }
    }
    const ValueAndGradient combined = task_.formula.value_of(integrals);
    result_.estimate.value = combined.value;
    if (std::isfinite(combined.value)) {
      // Noise in the ratio biases a curved integrand. What more noise adds is taken off, as in the
      // simulation-extrapolation of Cook and Stefanski (1994).
      result_.estimate.value -= task_.formula.value_of(noisier).value - combined.value;
      add_error(combined);
      result_.by_pilots = task_.formula.value_of(by_pilots).value;
    }
    return std::move(result_);
  }

 private:
  /// For each point, the group of each neighbour and its share of their weight.
  using Neighborhoods = std::vector<std::pair<Index, double>>;

  /// Adds one side's log density at the source's points to their log ratios, or takes it off.
  Neighborhoods read(Source side, Source source, const std::vector<Index>& rows,
                     Reading* log_ratios, Tally& tally) const {
    const double sign = side == source ? 1 : -1;
    const ChartedSide& own = sides_[source];
    const std::optional<SampleDensity>& density = sides_[side].density;
    Neighborhoods neighborhoods;
    if (!density) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        log_ratios[i].by_neighbors += sign * own.known[rows[i]];
        log_ratios[i].by_pilot += sign * own.known[rows[i]];
      }
      return neighborhoods;
    }
    // Gathered first, so that the waits for memory overlap.
    Rows points = own.points.picked(rows);
    const std::vector<double> log_jacobians = density->to_chart(points);
    const std::vector<double>& weights = sides_[side].points.weights;
    neighborhoods.reserve(rows.size() * density->neighbors());
    SampleDensity::Reader reader(*density);
    for (Index i = 0; i < points.size(); ++i) {
      const Reading reading = reader.log_density(points[i], rows[i] % fold_count);
      log_ratios[i].by_neighbors += sign * (reading.by_neighbors + log_jacobians[i]);
      log_ratios[i].by_pilot += sign * (reading.by_pilot + log_jacobians[i]);
      tally.shared += side != source && own.density && reader.met_itself() ? 1 : 0;
      const auto weight_of = [&](const Neighbor& neighbor) {
        return density->is_weighted() ? weights[neighbor.row] : 1;
      };
      double sum = 0;
      for (const Neighbor& neighbor : reader.neighbors()) {
        sum += weight_of(neighbor);
      }
      for (const Neighbor& neighbor : reader.neighbors()) {
        neighborhoods.emplace_back(neighbor.row % group_count, sign * weight_of(neighbor) / sum);
      }
    }
    return neighborhoods;
  }

  static std::vector<double> evaluate(const Integrand& integrand, Source source,
                                      std::vector<double> log_ratios, double shift) {
    Batch shifted;
    Batch room;
    std::transform(log_ratios.begin(), log_ratios.end(), static_cast<double*>(shifted),
                   [=](double x) { return x + shift; });
    const ScaledValues found = integrand.sampled(source, std::ssize(log_ratios), shifted, room);
    const double scale = std::exp(found.log_scale);
    std::transform(found.values, found.values + log_ratios.size(), log_ratios.begin(),
                   [=](double x) { return x * scale; });
    return log_ratios;
  }

  Tally visit(Source source, const std::vector<Index>& rows) {
    Tally tally;
    std::vector<Reading> readings(rows.size());
    BySource<Neighborhoods> neighborhoods;
    for (const Source side : sources) {
      neighborhoods[side] = read(side, source, rows, readings.data(), tally);
    }
    std::vector<double> weights(rows.size());
    std::vector<double> log_ratios(rows.size());
    std::vector<double> pilot_ratios(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      result_.log_ratios[source][rows[i]] = log_ratios[i] = readings[i].by_neighbors;
      pilot_ratios[i] = std::isfinite(readings[i].by_pilot) ? readings[i].by_pilot : log_ratios[i];
      weights[i] = sides_[source].points.weights[rows[i]];
      tally.weights[rows[i] % group_count] += weights[i];
    }
    for (const auto& integrand : task_.formula.integrands()) {
      Sums& sums = tally.integrands.emplace_back();
      if (!integrand->draws_from(source)) {
        continue;
      }
      const std::vector<double> values = evaluate(*integrand, source, log_ratios, 0);
      const std::vector<double> above = evaluate(*integrand, source, log_ratios, noise_);
      const std::vector<double> below = evaluate(*integrand, source, log_ratios, -noise_);
      const std::vector<double> piloted = evaluate(*integrand, source, pilot_ratios, 0);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        sums.values[rows[i] % group_count] += weights[i] * values[i];
        sums.by_pilots += weights[i] * piloted[i];
        sums.noisier += weights[i] * (above[i] / 2 + below[i] / 2);
        const double slope = weights[i] * (above[i] - below[i]) / (2 * noise_);
        for (const Source side : sources) {
          const std::size_t k = neighborhoods[side].size() / rows.size();
          for (const auto& [group, share] : std::span(neighborhoods[side]).subspan(i * k, k)) {
            sums.slopes[side][group] += slope * share;
          }
        }
      }
    }
    return tally;
  }

  /// What each group of a side's rows adds to the divergence.
  [[nodiscard]] Groups influence_of(Source side, const ValueAndGradient& combined) const {
    const Groups weights = weights_by_group(sides_[side].points);
    Groups influence{};
    for (const Source source : sources) {
      const Tally& tally = tallies_[source];
      for (std::size_t j = 0; j < tally.integrands.size(); ++j) {
        const double factor = combined.gradient[j].plain() / total(tally.weights);
        add_excess(tally.integrands[j].slopes[side], weights, factor, influence);
        if (source == side) {
          add_excess(tally.integrands[j].values, tally.weights, factor, influence);
        }
      }
    }
    return influence;
  }

  void add_error(const ValueAndGradient& combined) {
    PairEstimate& estimate = result_.estimate;
    for (const Source side : sources) {
      const auto groups = static_cast<double>(std::min(sides_[side].points.size(), group_count));
      if (groups > 0) {
        for (const double part : influence_of(side, combined)) {
          estimate.std_error =
              std::hypot(estimate.std_error, part * std::sqrt(groups / (groups - 1)));
        }
        estimate.degrees_of_freedom = std::min(estimate.degrees_of_freedom, groups - 1);
      }
    }
  }

  const SampleTask& task_;
  const BySource<ChartedSide>& sides_;
  /// The standard deviation of an estimated log ratio.
  double noise_ = 0;
  double point_count_ = 0;
  BySource<Tally> tallies_;
  RatioMeans result_;
};

}  // namespace

RatioMeans average_over_points(const SampleTask& task, const BySource<ChartedSide>& sides,
                               double done) {
  Averager averager(task, sides);
  if (!averager.visit_all(done)) {
    averager.visit_few();
  }
  return averager.close();
}

}  // namespace relent::detail::inline samples
