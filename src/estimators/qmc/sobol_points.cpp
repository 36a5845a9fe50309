// Scrambled Sobol points for a multivariate pair, and the choice of what they are mapped to.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/divide_up.hpp"
#include "divergence/integrand_batch.hpp"
#include "divergence/log_ratio.hpp"
#include "estimators/proposal/adaptation.hpp"
#include "estimators/proposal/outside_mass.hpp"
#include "estimators/proposal/pilot.hpp"
#include "estimators/qmc/point_set.hpp"
#include "estimators/qmc/sobol_batches.hpp"
#include "math/arrays.hpp"

namespace relent::detail::inline qmc {
namespace {

class SobolPoints : public PointSet {
 public:
  SobolPoints(Finiteness variance, const Caveats& caveats)
      : variance_(variance), caveats_(caveats) {}

  [[nodiscard]] bool is_extensible() const final { return true; }
  [[nodiscard]] Finiteness variance() const final { return variance_; }
  [[nodiscard]] Caveats caveats() const final { return caveats_; }

 private:
  Finiteness variance_;
  Caveats caveats_;
};

/// The textbook form of each integrand, at points of each side that the formula draws from.
class PlainPoints final : public SobolPoints {
 public:
  PlainPoints(const Task& task, const Caveats& caveats)
      : SobolPoints(task.variance, caveats), task_(task) {
    for (const Source source : sources) {
      if (task.formula().draws_from(source)) {
        maps_[static_cast<int>(source)] = task.pair[source].cube_map();
      }
    }
  }

  [[nodiscard]] Sums sum(const RandomStream& replicate, Index /*size*/, Index first,
                         Index count) const override {
    Sums sums;
    for (const Source source : sources) {
      if (const auto side = static_cast<int>(source); maps_[side]) {
        RandomStream stream = replicate.child(side);
        for_each_sobol_batch(ScrambledSobol(stream), maps_[side]->width(), task_.pair.p.dimension(),
                             first, count,
                             [&](Uniforms uniforms, const double* log_weights, Points points) {
                               sums[side].merge(batch_sums(source, uniforms, log_weights, points));
                             });
      }
    }
    return sums;
  }

 private:
  [[nodiscard]] RunningSums batch_sums(Source source, Uniforms uniforms, const double* log_weights,
                                       Points& points) const {
    const Index n = points.size();
    Batch weights;
    std::copy_n(log_weights, n, +weights);
    maps_[static_cast<int>(source)]->map(uniforms, points, weights);
    exp_each(n, weights, weights);
    Batch log_ratio;
    log_ratio_of_draws(task_.pair, source, points, log_ratio);
    IntegrandBatch integrands(task_.formula());
    const std::span<ScaledValues> values = integrands.sampled(source, n, log_ratio);
    // Two columns may share their memory, so the products go elsewhere.
    std::array<Batch, ValueAndGradient::max_integrals> products;
    for (std::size_t k = 0; k < values.size(); ++k) {
      std::transform(+weights, weights + n, values[k].values, +products[k], std::multiplies{});
      values[k].values = products[k];
    }
    return {n, values};
  }

  const Task& task_;
  std::array<SharedMap, 2> maps_;  ///< Null for a side that does not draw.
};

/// Integrand::pointwise at the points of a BalancedSampler. Rare mass that one side has outside the
/// other is taken out of the points, and its exact value is added.
class BalancedPoints final : public SobolPoints {
 public:
  BalancedPoints(const Task& task, const Caveats& caveats, BalancedSampler sampler,
                 std::vector<std::pair<Source, OutsideMass>> outside)
      : SobolPoints(sampler.proposal() ? Finiteness::finite : task.variance, caveats),
        task_(task),
        sampler_(std::move(sampler)),
        outside_(std::move(outside)) {}

  [[nodiscard]] Sums sum(const RandomStream& replicate, Index /*size*/, Index first,
                         Index count) const override {
    // Each side has as many points as there are samples, but with a proposal all share them.
    const Index sharers = sampler_.proposal() ? sampler_.strategies() : 1;
    Sums sums;
    for (Index strategy = 0; strategy < sampler_.strategies(); ++strategy) {
      RandomStream stream = replicate.child(strategy);
      RandomStream dither = stream.child(first);
      for_each_sobol_batch(ScrambledSobol(stream), sampler_.width(strategy),
                           task_.pair.p.dimension(), first / sharers, divide_up(count, sharers),
                           [&](Uniforms uniforms, const double* log_weights, Points points) {
                             WeightedBatch batch;
                             sampler_.map(strategy, uniforms, dither, points, batch);
                             std::transform(log_weights, log_weights + points.size(),
                                            +batch.log_weight, +batch.log_weight, std::plus());
                             sums[0].merge(batch_sums(points, batch));
                           });
    }
    return sums;
  }

 private:
  [[nodiscard]] RunningSums batch_sums(const Points& points, const WeightedBatch& batch) const {
    const Index n = points.size();
    Batch log_ratio;
    Batch log_mass;
    compare_densities(n, batch.log_p, batch.log_q, batch.log_weight, log_ratio, log_mass);
    IntegrandBatch integrands(task_.formula());
    const std::span<ScaledValues> values = integrands.pointwise(n, log_ratio, log_mass);
    for (const auto& [source, outside] : outside_) {
      Batch counts;
      outside.count(points, counts);
      for (std::size_t k = 0; k < values.size(); ++k) {
        const double unit = value_of_outside_mass(*task_.formula().integrands()[k], source);
        for (Index i = 0; i < n && unit != 0; ++i) {
          const double log_own = (source == Source::p ? batch.log_p : batch.log_q)[i];
          const double drawn = counts[i] > 0 && batch.log_weight[i] > -infinity
                                   ? counts[i] * std::exp(log_own + batch.log_weight[i])
                                   : 0;
          values[k].values[i] = (values[k].values[i] - unit * drawn) + unit * outside.mean_count();
        }
      }
    }
    return {n, values};
  }

  /// What a unit of mass adds to an integral, where only `source` has any.
  static double value_of_outside_mass(const Integrand& integrand, Source source) {
    Batch log_ratio;
    Batch log_mass;
    Batch value;
    log_ratio[0] = source == Source::p ? infinity : -infinity;
    log_mass[0] = 0;
    return integrand.pointwise(1, log_ratio, log_mass, value).values[0];
  }

  const Task& task_;
  BalancedSampler sampler_;
  std::vector<std::pair<Source, OutsideMass>> outside_;
};

/// Whether the integrands may have a jump or a narrow layer that no point meets.
bool may_hide_a_jump(const Pair& pair, const PilotDraws& pilot) {
  for (Index c = 0; c < pair.p.dimension(); ++c) {
    if (pair.p.space_of(c) == Space::discrete || pair.p.support_set(c) != pair.q.support_set(c)) {
      return true;
    }
  }
  return !pair.p.mixture_components().empty() || !pair.q.mixture_components().empty() ||
         pilot.affinity(0.5) < 0.05;
}

}  // namespace

bool has_sobol_points(const Task& task) {
  return std::ranges::all_of(sources, [&](Source source) {
    return !task.formula().draws_from(source) || task.pair[source].has_cube_map();
  });
}

std::unique_ptr<PointSet> sobol_points(const Task& task) {
  const Pair& pair = task.pair;
  const PilotDraws pilot(pair);
  Caveats caveats{.may_have_jump = may_hide_a_jump(pair, pilot),
                  .unseen_mass = mass_between_near_edges(pair)};
  if (!pair.p.has_cube_map() || !pair.q.has_cube_map()) {
    return std::make_unique<PlainPoints>(task, caveats);
  }

  if (std::unique_ptr<PointSet> points = pilot.is_near() ? nullptr : component_points(task)) {
    return points;
  }

  std::optional<BalancedSampler> sampler;
  if (const std::vector<Target> targets = pilot.hard_targets(task.formula()); !targets.empty()) {
    const Adaptation adaptation = adapt_proposal(pair, targets, sampler.emplace(pair));
    caveats.diverges = adaptation.diverges;
    caveats.may_have_far_mass = true;
    caveats.has_several_far_peaks = adaptation.has_several_far_peaks;
    // Where plain points serve, they are several times cheaper.
    constexpr double tolerable_variance = 10;
    const bool has_rare_peak = std::ranges::count(targets, 1, &Target::power) > 0;
    if (adaptation.is_reliable && task.variance == Finiteness::finite && !has_rare_peak &&
        adaptation.plain_variance < tolerable_variance) {
      sampler.reset();
    } else {
      caveats.has_uneven_weights = !adaptation.is_reliable;
    }
  }

  std::vector<std::pair<Source, OutsideMass>> outside;
  for (const Source source : sources) {
    // Points estimate a greater mass well, and taking it out would not smooth the integrand.
    constexpr double rare = 0.02;
    const bool matters = task.formula().growth(source).is_bounded() &&
                         (sampler || pilot.is_near() || task.formula().draws_from(source));
    if (OutsideMass mass(pair, source);
        matters && mass.mean_count() > 0 && mass.mean_count() < rare) {
      caveats.unseen_mass += mass.overcount();
      outside.emplace_back(source, std::move(mass));
    } else if (matters) {
      // The replicates often put equally many points beyond such an edge, and so hide its error.
      caveats.unseen_mass += mass.mean_count();
    }
  }
  // The textbook form of an integrand is of first order in the log ratio and the divergence is of
  // second order, so that form would lose the digits of a near pair.
  if (!sampler && outside.empty() && !pilot.is_near()) {
    return std::make_unique<PlainPoints>(task, caveats);
  }
  return std::make_unique<BalancedPoints>(
      task, caveats, sampler ? std::move(*sampler) : BalancedSampler(pair), std::move(outside));
}

}  // namespace relent::detail::inline qmc
