#include "estimators/monte_carlo/rare_regions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "divergence/integrand_batch.hpp"
#include "math/arrays.hpp"

namespace relent::detail::inline monte_carlo {
namespace {

/// A region in which this many draws are expected is left empty once in 20,000 runs.
constexpr double sure_count = 10;

/// Whether a mixture in the model has a component whose weight is below `least`.
bool has_rare_component(const Model& model, double least) {
  return std::ranges::any_of(model.mixture_components(),
                             [=](const Component& part) {
                               return part.weight < least ||
                                      has_rare_component(*part.model, least / part.weight);
                             }) ||
         std::ranges::any_of(model.independent_factors(), [=](const IndependentFactor& factor) {
           return has_rare_component(*factor.model, least);
         });
}

/// A bounded integrand hides at most its bound for each draw that a region lacks, so an error of
/// twice the bound over n leaves no room for a region to matter.
bool error_outweighs_bound(const Task& task, const PairEstimate& result) {
  return result.std_error * static_cast<double>(result.n_samples) >
         2 * task.formula().range().upper;
}

/// Whether so few draws fell where p and q overlap that the overlap is not measured.
bool is_far(const Task& task, const PairEstimate& result) {
  const double largest = task.formula().range().upper;
  return std::isfinite(largest) &&
         (1 - result.value / largest) * static_cast<double>(result.n_samples) < sure_count &&
         !error_outweighs_bound(task, result);
}

/// A mean of positive terms with the relative error e rests on about 1 / e^2 of them.
bool has_few_effective_draws(const Task& task, const PairEstimate& result) {
  const Formula& formula = task.formula();
  const std::optional<double> order = formula.affinity_order();
  const double relative_error = order ? result.std_error * std::abs(1 - *order)
                                : !formula.growth(Source::p).is_bounded()
                                    ? result.std_error / (1 + std::abs(result.value))
                                    : 0;
  return relative_error * relative_error * sure_count > 1;
}

/// A coarse quadrature of the two tails of a univariate distribution. A few draws give its place
/// and its width, and the nodes go out from them in growing steps.
class TailProbe {
 public:
  TailProbe(const Task& task, Index n_samples)
      : task_(task), n_samples_(static_cast<double>(n_samples)), stream_(task.stream.child(0)) {}

  /// About how much the divergence of a univariate pair owes to nodes of too little mass to be met.
  /// It is inf or NaN where the probe cannot tell.
  double unseen_part(const Pair& pair) {
    double total = 0;
    for (const Source source : sources) {
      if (task_.formula().draws_from(source)) {
        total += in_tails_of(pair[source], pair, source);
      }
    }
    return total;
  }

 private:
  static constexpr Index draws = 8;
  /// The nodes' distances from the draws, in units of the draws' range, which is about three
  /// standard deviations. They are close where a light tail ends, and then follow a power law.
  static constexpr std::array steps{0.25, 0.5,  0.8,  1.2,   1.8, 2.8,
                                    5.0,  10.0, 30.0, 200.0, 1e4, 1e8};
  static constexpr Index rungs = std::ssize(steps);
  static constexpr Index nodes = draws + 2 * rungs;

  double in_tails_of(const Model& part, const Pair& pair, Source source) {
    if (!part.mixture_components().empty()) {
      double total = 0;
      for (const Component& component : part.mixture_components()) {
        total += in_tails_of(*component.model, pair, source);
      }
      return total;
    }
    Points drawn = buffer_.first(draws);
    part.draw(stream_, drawn);
    Points points = buffer_.first(nodes);
    Batch widths;
    if (!list_support(part, points.values().data(), widths) &&
        !place_nodes(part, points.values().data(), widths)) {
      return infinity;
    }
    Batch masses;
    Batch log_ratio;
    pair[source].log_density(points, masses.first(nodes));
    pair[opposite(source)].log_density(points, log_ratio.first(nodes));
    for (Index i = 0; i < nodes; ++i) {
      log_ratio[i] = masses[i] == -infinity ? 0 : masses[i] - log_ratio[i];
    }
    exp_each(nodes, masses, masses);
    for (Index i = draws; i < nodes; ++i) {
      const double mass = masses[i] * widths[i];
      // A last node that has much mass shows that the tail goes on.
      const bool is_last = (i - draws) % rungs == rungs - 1 && widths[i] != 1;
      masses[i] = mass * n_samples_ > sure_count / 3 && !is_last ? 0 : mass;
    }
    return effect_on_value(IntegrandBatch(task_.formula()).sampled(source, nodes, log_ratio),
                           masses);
  }

  /// Makes the whole support the nodes, and returns true, if it is a few whole numbers.
  static bool list_support(const Model& part, double* x, double* widths) {
    const std::optional<Interval> support =
        part.space_of(0) == Space::discrete ? part.support_of(0) : std::nullopt;
    if (!support || !(support->upper - support->lower < nodes - draws)) {
      return false;
    }
    std::iota(x + draws, x + nodes, support->lower);
    std::fill(widths + draws, widths + nodes, 1);
    return true;
  }

  /// Writes the nodes after the draws in `x`, and the length that each stands for. Returns false if
  /// the draws give no width, or the masses are from a table and so follow no curve.
  static bool place_nodes(const Model& part, double* x, double* widths) {
    static const std::array<double, rungs> lengths = [] {
      std::array<double, rungs> all{};
      for (Index j = 0; j < rungs; ++j) {
        const double before = j > 0 ? steps[j - 1] : steps[0] / 2;
        all[j] = steps[j] * std::log(steps[std::min(j + 1, rungs - 1)] / before) / 2;
      }
      return all;
    }();
    const auto [lowest, highest] = std::ranges::minmax(std::span(x, draws));
    const bool is_discrete = part.space_of(0) == Space::discrete;
    if (is_discrete && is_all_built_in(part) && !part.has_smooth_masses()) {
      return false;
    }
    const double range = is_discrete ? std::max(highest - lowest, 2.0) : highest - lowest;
    const Interval support = part.support_of(0).value_or(Interval{-infinity, infinity});
    Index i = draws;
    for (const double sign : {-1.0, 1.0}) {
      const double start = sign < 0 ? lowest : highest;
      const double room = std::abs((sign < 0 ? support.lower : support.upper) - start);
      const double unit = is_discrete ? range : std::min(range, room);
      if (!std::isnormal(unit)) {
        return false;
      }
      for (Index j = 0; j < rungs; ++j, ++i) {
        const double distance = unit * steps[j];
        // Towards an edge the steps shrink, so that the nodes close in on it.
        const double shrink = is_discrete ? 1 : 1 / (1 + distance / room);
        x[i] = start + sign * (is_discrete ? std::ceil(distance) : distance * shrink);
        widths[i] = unit * lengths[j] * shrink * shrink;
      }
    }
    return true;
  }

  /// How far the nodes' masses move the divergence from its value at the draws, to first order.
  [[nodiscard]] double effect_on_value(std::span<const ScaledValues> columns,
                                       const double* masses) const {
    std::array<Scaled, ValueAndGradient::max_integrals> means{};
    std::array<double, ValueAndGradient::max_integrals> unseen{};
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const double* values = columns[k].values;
      means[k] = {std::accumulate(values, values + draws, 0.0) / draws, columns[k].log_scale};
      for (Index i = draws; i < nodes; ++i) {
        unseen[k] += masses[i] == 0 ? 0 : masses[i] * std::abs(values[i] - means[k].value);
      }
    }
    const ValueAndGradient at = task_.formula().value_of(std::span(means).first(columns.size()));
    double effect = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (const Scaled& slope = at.gradient[k]; slope.value != 0) {
        effect +=
            Scaled{std::abs(slope.value) * unseen[k], slope.log_scale + means[k].log_scale}.plain();
      }
    }
    return effect;
  }

  const Task& task_;
  double n_samples_;
  RandomStream stream_;
  PointBuffer buffer_{1, nodes};
};

}  // namespace

Warning rare_region(const std::string& evidence) {
  return {"rare_region",
          "The draws have probably missed a region that matters, because " + evidence + "."};
}

bool may_have_rare_region(const Task& task, const PairEstimate& result) {
  if (result.is_in_doubt || error_outweighs_bound(task, result)) {
    return result.is_in_doubt;
  }
  const Pair& pair = task.pair;
  const double least_weight = sure_count / static_cast<double>(result.n_samples);
  if (std::isinf(result.value) || is_far(task, result) || has_few_effective_draws(task, result) ||
      has_rare_component(pair.p, least_weight) || has_rare_component(pair.q, least_weight)) {
    return true;
  }
  TailProbe probe(task, result.n_samples);
  const auto matters = [&](const Pair& line) {
    return !(probe.unseen_part(line) < 4 * result.std_error);
  };
  if (pair.p.dimension() == 1) {
    return matters(pair);
  }
  // A power of the density ratio can peak in a direction that no marginal shows.
  if (task.formula().growth(Source::p).rate > 0 && !(pair.p.is_product() && pair.q.is_product())) {
    return true;
  }
  for (Index i = 0; i < pair.p.dimension(); ++i) {
    const SharedModel p = pair.p.marginal_of(i);
    const SharedModel q = pair.q.marginal_of(i);
    if (!p || !q || matters({*p, *q})) {
      return true;
    }
  }
  return false;
}

void warn_from_draws(const Task& task, PairEstimate& result) {
  if (is_far(task, result)) {
    result.warnings.push_back(rare_region("hardly any of them fell where p and q overlap"));
  } else if (has_few_effective_draws(task, result)) {
    result.warnings.push_back(rare_region("a handful of them decide the value"));
  }
}

}  // namespace relent::detail::inline monte_carlo
