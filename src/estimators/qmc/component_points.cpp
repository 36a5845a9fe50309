// KL between mixtures, with a control variate for each component of the first. Under component k,
// the log of a mixture is near a weighted mean of its components' logs, with their mean
// responsibilities for weights. The mean of each of those is known from a closed form of KL, so
// only what is left is sampled. For components far apart, as they are in many dimensions, that is
// little.
#include <algorithm>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "core/parallel.hpp"
#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/kernels/composite_kernels.hpp"
#include "estimators/qmc/point_set.hpp"
#include "estimators/qmc/reflections.hpp"
#include "estimators/qmc/sobol_batches.hpp"
#include "math/arrays.hpp"
#include "math/batch.hpp"
#include "relent/multivariate.hpp"

namespace relent::detail::inline qmc {
namespace {

std::vector<Component> components_of(const Model& model) {
  const std::span<const Component> own = model.mixture_components();
  return own.empty() ? std::vector<Component>{{1, 0, &model}} : std::vector(own.begin(), own.end());
}

class ComponentPoints final : public PointSet {
 public:
  ComponentPoints(const Model& first, const Model& second) : components_(components_of(first)) {
    const auto count = static_cast<double>(components_.size());
    for (const Component& each : components_) {
      strata_.push_back({each.model->cube_map(), each.weight, 0.75 * each.weight + 0.25 / count});
    }
    std::ranges::copy(components_of(second), std::back_inserter(components_));
  }

  /// Chooses the control variates on draws of their own. False if a closed form is missing.
  bool fit_controls(const RandomStream& stream) {
    for (std::size_t k = 0; k < strata_.size(); ++k) {
      if (!fit_control(strata_[k], *components_[k].model, stream.child(k))) {
        return false;
      }
    }
    return true;
  }

  /// Averages each draw over its reflections, in the strata where that is possible.
  void add_reflections(const Task& task) {
    const Index dimension = task.pair.p.dimension();
    const Index strata = std::ssize(strata_);
    // A stratum's forms take as long to find as about 32 draws for each dimension, and all of them
    // may have 64 MiB.
    if (task.n_samples < 32 * dimension * strata ||
        strata * std::ssize(components_) * dimension * dimension > 1 << 23) {
      return;
    }
    standard_ = MultivariateNormal(std::vector<double>(dimension), 1.0);
    const SharedMap normals = Access::model(*standard_).cube_map();
    parallel_for(strata, task.threads, [&](Index k) {
      strata_[k].reflections = Reflections::of(*components_[k].model, components_, strata);
      strata_[k].map = strata_[k].reflections ? normals : strata_[k].map;
    });
  }

  [[nodiscard]] Sums sum(const RandomStream& replicate, Index /*size*/, Index first,
                         Index count) const override {
    CompensatedSum sampled;
    double known = 0;
    for (std::size_t k = 0; k < strata_.size(); ++k) {
      const Stratum& stratum = strata_[k];
      const auto part_of = [&](Index n) {
        return static_cast<Index>(std::ceil(stratum.share * static_cast<double>(n)));
      };
      const double factor = stratum.weight / static_cast<double>(part_of(count));
      known += stratum.weight * stratum.mean;
      RandomStream stream = replicate.child(k);
      for_each_sobol_batch(
          ScrambledSobol(stream), stratum.map->width(), components_[0].model->dimension(),
          first / block_size * part_of(block_size), part_of(count),
          [&](Uniforms uniforms, const double* given, Points points) {
            Batch weights;
            std::copy_n(given, points.size(), +weights);
            stratum.map->map(uniforms, points, weights);
            exp_each(points.size(), weights, weights);
            const MixtureLogs logs =
                stratum.reflections ? stratum.reflections->mean_logs(points) : logs_at(points);
            const std::vector<double> control = control_of(stratum, logs);
            for (Index i = 0; i < points.size(); ++i) {
              const double rest =
                  logs.mixtures[0][i] - logs.mixtures[1][i] - control[i] - stratum.offset;
              sampled.add(weights[i] > 0 ? factor * weights[i] * rest : 0);
            }
          });
    }
    // A replicate's blocks are averaged by their counts, so each stands as `count` equal rows.
    Sums sums;
    Batch rows;
    for_each_piece(count, batch_size, [&](Index /*start*/, Index n) {
      std::ranges::fill(rows.first(n), known + sampled.value());
      sums[0].merge({n, std::array{ScaledValues{rows}}});
    });
    return sums;
  }

  [[nodiscard]] bool is_extensible() const override { return true; }
  [[nodiscard]] Finiteness variance() const override { return Finiteness::finite; }
  /// What is left may be 0 but for a rare region, where another component takes over.
  [[nodiscard]] Caveats caveats() const override {
    return {.may_have_jump = true, .unseen_mass = 1};
  }

 private:
  /// The draws of one component of the first mixture.
  struct Stratum {
    SharedMap map;
    double weight;
    double share;  ///< Of the draws.
    /// The control variate's factor on the log density of each of `components_`.
    std::vector<double> factors{};
    double offset = 0;  ///< About the mean of the log ratio less the control variate.
    double mean = 0;    ///< That of the control variate, plus `offset`.
    /// If there are any, `map` gives the standard normals behind the draws.
    std::optional<Reflections> reflections{};
  };

  [[nodiscard]] int side_of(std::size_t j) const { return j < strata_.size() ? 0 : 1; }

  [[nodiscard]] MixtureLogs logs_at(const Points& points) const {
    const Index n = points.size();
    MixtureLogs logs;
    std::array<Batch, 2> scaled;
    for (std::size_t j = 0; j < components_.size(); ++j) {
      std::vector<double>& own = logs.components.emplace_back(n);
      std::vector<double>& top = logs.mixtures[side_of(j)];
      components_[j].model->log_density(points, own);
      if (top.empty()) {
        top = own;
        std::ranges::for_each(top, [&](double& each) { each += components_[j].log_weight; });
        std::ranges::fill(scaled[side_of(j)].first(n), 1);
      } else {
        add_to_log_sum_exp(n, own.data(), components_[j].log_weight, top.data(),
                           scaled[side_of(j)]);
      }
    }
    for (const int side : {0, 1}) {
      finish_log_sum_exp(n, scaled[side], logs.mixtures[side].data());
    }
    return logs;
  }

  static std::vector<double> control_of(const Stratum& stratum, const MixtureLogs& logs) {
    std::vector<double> control(logs.mixtures[0].size());
    for (std::size_t j = 0; j < stratum.factors.size(); ++j) {
      if (const double factor = stratum.factors[j]; factor != 0) {
        std::ranges::transform(control, logs.components[j], control.begin(),
                               [=](double sum, double log) { return sum + factor * log; });
      }
    }
    return control;
  }

  bool fit_control(Stratum& stratum, const Model& model, RandomStream stream) const {
    PointBuffer buffer(model.dimension());
    const Index n = std::min<Index>(buffer.capacity(), 256);
    Points points = buffer.first(n);
    model.draw(stream, points);
    const MixtureLogs logs = logs_at(points);
    std::array<double, 2> totals{};
    for (std::size_t j = 0; j < components_.size(); ++j) {
      double share = 0;
      for (Index i = 0; i < n; ++i) {
        share += std::exp(components_[j].log_weight + logs.components[j][i] -
                          logs.mixtures[side_of(j)][i]);
      }
      stratum.factors.push_back(share > 0.003 * static_cast<double>(n) ? share : 0);
      totals[side_of(j)] += stratum.factors.back();
    }
    // The factors add up to 0, so the component's own entropy drops out of the mean.
    for (std::size_t j = 0; j < components_.size(); ++j) {
      stratum.factors[j] /= side_of(j) == 0 ? totals[0] : -totals[1];
      if (stratum.factors[j] != 0 && components_[j].model != &model) {
        stratum.mean -=
            stratum.factors[j] * closed_form_kl(model, *components_[j].model).value_or(infinity);
      }
    }
    const std::vector<double> control = control_of(stratum, logs);
    for (Index i = 0; i < n; ++i) {
      stratum.offset +=
          (logs.mixtures[0][i] - logs.mixtures[1][i] - control[i]) / static_cast<double>(n);
    }
    stratum.mean += stratum.offset;
    return std::isfinite(stratum.mean);
  }

  std::vector<Component> components_;        ///< The first mixture's, and then the second's.
  std::optional<AnyDistribution> standard_;  ///< The normals that reflections start from.
  std::vector<Stratum> strata_;
};

}  // namespace

std::unique_ptr<PointSet> component_points(const Task& task) {
  // In fewer dimensions, plain Sobol points are as good.
  constexpr Index least_dimension = 6;
  constexpr std::size_t most_components = 128;
  const std::optional<Source> first = task.formula().kl_source();
  const std::size_t count =
      task.pair.p.mixture_components().size() + task.pair.q.mixture_components().size();
  if (!first || count == 0 || count > most_components ||
      task.pair.p.dimension() < least_dimension ||
      task.n_samples < 256 * static_cast<Index>(count) || !is_all_built_in(task.pair.p) ||
      !is_all_built_in(task.pair.q)) {
    return nullptr;
  }
  auto points = std::make_unique<ComponentPoints>(task.pair[*first], task.pair[opposite(*first)]);
  // No replicate has this number.
  if (!points->fit_controls(task.stream.child(-1))) {
    return nullptr;
  }
  points->add_reflections(task);
  return points;
}

}  // namespace relent::detail::inline qmc
