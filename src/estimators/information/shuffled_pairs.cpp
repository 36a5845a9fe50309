#include "estimators/information/shuffled_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/checks.hpp"
#include "distributions/model/sample.hpp"
#include "estimators/classifier/classifier.hpp"
#include "estimators/classifier/one_step.hpp"
#include "estimators/information/critics.hpp"
#include "estimators/information/kraskov.hpp"
#include "estimators/samples/dependence.hpp"
#include "estimators/samples/rows.hpp"
#include "math/arrays.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline information {
namespace {

/// Rows that lend each other their y. A group lies in one fold, so no model sees half of a row
/// that it scores, and groups are independent, so their scatter gives the error.
struct Groups {
  std::vector<std::vector<Index>> members;
  Clusters clusters;
};

/// A group of a chain is two blocks that lie far apart.
Groups make_groups(const Sample& joint, double time, Index partners, Index threads) {
  const PooledRows alone({joint, joint}, {time, time}, threads);
  std::array<std::vector<Index>, fold_count> by_fold;
  for (const Index row : alone.order()) {
    if (alone.side(row) == Source::p) {
      by_fold[alone.fold(row)].push_back(row);
    }
  }
  Groups groups{{}, {.leakage = alone.leakage()}};
  for (int fold = 0; fold < fold_count; ++fold) {
    const Index size = std::ssize(by_fold[fold]);
    const Index count = std::max<Index>(std::min(size / (partners + 1), time > 1 ? 4 : size), 1);
    // Copies of a row are neighbours in the order, and would be each other's partners.
    const std::vector<Index> order =
        time > 1 ? positions_below(size) : random_order(size, RandomStream(fold));
    for (Index group = 0; group < count && size > 1; ++group) {
      std::vector<Index>& members = groups.members.emplace_back();
      for (Index i = group * size / count; i < (group + 1) * size / count; ++i) {
        members.push_back(by_fold[fold][order[i]]);
      }
      groups.clusters.folds.push_back(fold);
    }
  }
  return groups;
}

PooledRows pair_rows(const Sample& joint, Index x_columns, double time, Index threads) {
  // Fewer partners for more rows bound the time, and for few rows they leave enough groups.
  const Index partners =
      std::clamp<Index>(std::min(32'768 / joint.size(), joint.size() / 48), 2, 8);
  Groups groups = make_groups(joint, time, partners, threads);
  if (groups.members.empty()) {
    refuse("classifier: too few distinct rows for mutual information");
  }
  const Index width = joint.dimension();
  BySource<std::vector<double>> values;
  BySource<SampleOptions> options{options_of(joint), options_of(joint)};
  std::ranges::for_each(options, [](SampleOptions& each) { each.weights.clear(); });
  for (Index k = 0; k <= partners; ++k) {
    const Source side = k == 0 ? Source::p : Source::q;
    for (Index group = 0; group < std::ssize(groups.members); ++group) {
      const std::vector<Index>& members = groups.members[group];
      const Index size = std::ssize(members);
      // In a chain, partners are at least half a block apart.
      const Index near = time > 1 ? size / 4 + k * size / (2 * partners + 2) : k;
      const Index offset = k == 0 ? 0 : 1 + (std::max<Index>(near, 1) - 1) % (size - 1);
      for (Index i = 0; i < size; ++i) {
        const Index own = members[i];
        const Index other = members[(i + offset) % size];
        const double* table = joint.values().data();
        values[side].insert(values[side].end(), table + own * width,
                            table + own * width + x_columns);
        values[side].insert(values[side].end(), table + other * width + x_columns,
                            table + (other + 1) * width);
        options[side].weights.push_back(weight_of(joint, own) *
                                        (k == 0 ? 1 : weight_of(joint, other)));
        groups.clusters.of_row.push_back(group);
      }
    }
  }
  const auto sample = [&](Source side) {
    const Sample raw(std::move(values[side]), width, options[side]);
    return picked(raw, positions_below(raw.size()), options[side].weights);
  };
  return {
      {sample(Source::p), sample(Source::q)}, {time, time}, threads, std::move(groups.clusters)};
}

LogRatioEstimators default_critics(Index x_width, Index y_width) {
  const auto reduced = [&](const SharedEstimator& inner) {
    return on_few_features(x_width, [inner](Index /*x_width*/) { return inner; });
  };
  // The slowest comes first, so that threads finish together.
  return {x_width + y_width > 2 ? on_few_features(x_width, network_critic) : neighbor_counts(),
          reduced(boosted_trees()),
          reduced(normal_mixtures(LogRatioEstimator::Features::normal_scores)),
          normal_critic(x_width)};
}

/// Critics smooth away sharp ridges of the density, which nearest neighbours still see. What those
/// find beyond the critics is taken for a normal term in the log ratio: for g nats, it has the
/// variance 2g and the mean g on true pairs and -g on false. That carries it to any divergence.
void add_fine_structure(const Formula& formula, const PooledRows& rows,
                        const std::vector<double>& log_ratios,
                        const std::optional<KraskovEstimate>& by_neighbors, PairEstimate& result) {
  if (!by_neighbors) {
    return;
  }
  const double gap = by_neighbors->value -
                     one_step_estimate(Divergence::kl().detail_formula(), rows, log_ratios).value;
  // The gap is shrunk as by James and Stein, so that its noise seldom moves the value.
  const double trusted = std::max(1 - square(1.5 * by_neighbors->noise / gap), 0.0);
  const bool is_dependent = trusted > 0 || result.value > 2 * result.std_error;
  if (!(gap > 0) || !is_dependent || !std::isfinite(result.value)) {
    return;
  }
  double with_term = 0;
  for (const double spread : {std::sqrt(2 * gap), -std::sqrt(2 * gap)}) {
    std::vector<double> ratios = log_ratios;
    for (Index row = 0; row < rows.size(); ++row) {
      // Multiples of the golden ratio fill the unit interval evenly.
      const double level = std::fmod(static_cast<double>(row + 1) * std::numbers::phi, 1);
      ratios[row] += (rows.side(row) == Source::p ? gap : -gap) + spread * normal_quantile(level);
    }
    with_term += one_step_estimate(formula, rows, ratios).value / 2;
  }
  const double gain = std::min(with_term, formula.range().upper) - result.value;
  if (gain > 0) {
    result.value += trusted * gain;
    result.std_error = std::hypot(result.std_error, gain / 3, gain * by_neighbors->noise / gap);
  }
}

std::optional<PairEstimate> estimate_on_some_rows(const InformationTask& task, double most_rows,
                                                  const std::function<bool(double)>& go_on) {
  const Sample joint = thinned(task.joint, most_rows);
  const double time = std::max(task.autocorrelation_time * static_cast<double>(joint.size()) /
                                   static_cast<double>(task.joint.size()),
                               1.0);
  const PooledRows rows = pair_rows(joint, task.x_columns, time, task.threads);
  const Index x_width = rows.features_before(task.x_columns);
  if (x_width == 0 || x_width == rows.width()) {
    // A constant depends on nothing.
    return PairEstimate();
  }
  const std::optional<HeldOutRatios> ratios = cross_fit(
      rows,
      task.estimators.empty() ? default_critics(x_width, rows.width() - x_width) : task.estimators,
      task.threads, go_on);
  if (!ratios) {
    return std::nullopt;
  }
  // What the critics miss is measured below by nearest neighbours, with no need to extrapolate.
  PairEstimate result =
      estimate_from_ratios(task.formula, rows, *ratios, /*extrapolates_tails=*/false, task.threads);
  // A researcher's own estimators are reported as they are.
  if (task.estimators.empty()) {
    add_fine_structure(task.formula, rows, mean_of_replicas(*ratios),
                       kraskov_estimate(joint, task.x_columns, task.threads), result);
  }
  return result;
}

}  // namespace

PairEstimate estimate_by_shuffled_pairs(const InformationTask& task) {
  const double most_rows = std::min(0x1p17, 0x1p22 / static_cast<double>(task.joint.dimension()));
  const std::optional<PairEstimate> whole =
      estimate_on_some_rows(task, most_rows, [&](double done) {
        task.monitor.report(done);
        return !task.monitor.stopped();
      });
  PairEstimate result =
      whole ? *whole : *estimate_on_some_rows(task, 384, [](double /*done*/) { return true; });
  // It speaks of two samples, and comes with a warning of its own that says the same.
  std::erase_if(result.warnings, [](const Warning& each) { return each.code == "poor_overlap"; });
  result.method = Method::classifier;
  return result;
}

}  // namespace relent::detail::inline information
