// Scrambled Sobol points, mapped to each side that draws.
#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "distributions/model/model.hpp"
#include "divergence/integrand_batch.hpp"
#include "divergence/log_ratio.hpp"
#include "estimators/qmc/point_set.hpp"
#include "math/arrays.hpp"
#include "random/sobol.hpp"

namespace relent::detail::inline qmc {
namespace {

/// Up to here, crowding the points towards the cube's faces gains more than its weights cost.
constexpr Index widest_periodized = 2;

/// Korobov's periodizing transform u^2 (3 - 2u). The slope, which joins the weight, vanishes at 0
/// and 1. That tames the integrand's growth in the tails, whose few points would otherwise decide
/// the error and skew it.
void periodize(Index n, double* u, double* weights) {
  for (Index i = 0; i < n; ++i) {
    weights[i] *= 6 * u[i] * (1 - u[i]);
    u[i] = std::min(std::max(u[i] * u[i] * (3 - 2 * u[i]), least_uniform), 1 - least_uniform);
  }
}

/// Whether the log ratio is small over a few draws from each side. The textbook form of an
/// integrand is of first order in it and the divergence of second order, so that form would lose
/// its digits.
bool is_near(const Pair& pair) {
  PointBuffer buffer(pair.p.dimension());
  Points points = buffer.first(64);
  RandomStream stream(0);
  Batch log_ratio;
  return std::ranges::all_of(sources, [&](Source source) {
    pair[source].draw(stream, points);
    log_ratio_of_draws(pair, source, points, log_ratio);
    return std::ranges::all_of(log_ratio.first(points.size()),
                               [](double r) { return std::abs(r) < 0.3; });
  });
}

class SobolPoints final : public PointSet {
 public:
  explicit SobolPoints(const Task& task) : task_(task) {}

  [[nodiscard]] Sums sum(const RandomStream& replicate, Index /*size*/, Index first,
                         Index count) const override {
    std::call_once(prepared_, [this] { prepare(); });
    Sums sums;
    for (const Source source : sources) {
      const auto side = static_cast<int>(source);
      if (maps_[side]) {
        RandomStream stream = replicate.child(side);
        sums[side] = sum_side(source, *maps_[side], ScrambledSobol(stream), first, count);
      }
    }
    return sums;
  }

  [[nodiscard]] bool is_extensible() const override { return true; }
  [[nodiscard]] Finiteness variance() const override { return task_.variance; }

 private:
  void prepare() const {
    const Pair& pair = task_.pair;
    balanced_ = pair.p.has_cube_map() && pair.q.has_cube_map() && is_near(pair);
    for (const Source source : sources) {
      if (balanced_ || task_.formula().draws_from(source)) {
        maps_[static_cast<int>(source)] = pair[source].cube_map();
      }
    }
  }

  [[nodiscard]] RunningSums sum_side(Source source, const CubeMap& map, const ScrambledSobol& sobol,
                                     Index first, Index count) const {
    PointBuffer buffer(task_.pair.p.dimension());
    // Finding a coordinate's direction numbers costs as much as a hundred of its points.
    const Index run = std::min(count, batch_size);
    const Index stride = run + batch_padding;
    const auto room = std::make_unique_for_overwrite<double[]>(map.width() * stride);
    const Uniforms uniforms{room.get(), stride};
    RunningSums sums;
    for_each_piece(count, run, [&](Index run_start, Index in_run) {
      Batch weights;
      std::ranges::fill(weights.first(in_run), 1.0);
      for (Index row = 0; row < map.width(); ++row) {
        sobol.fill(row, first + run_start, {uniforms[row], static_cast<std::size_t>(in_run)});
        if (map.width() <= widest_periodized) {
          periodize(in_run, uniforms[row], weights);
        }
      }
      for_each_piece(in_run, buffer.capacity(), [&](Index start, Index n) {
        Points points = buffer.first(n);
        Batch factors;
        std::ranges::fill(factors.first(n), 0.0);
        map.map({uniforms[0] + start, stride}, points, factors);
        exp_each(n, factors, factors);
        for (Index i = 0; i < n; ++i) {
          factors[i] *= weights[start + i];
        }
        sums.merge(weighted_sums(source, points, factors));
      });
    });
    return sums;
  }

  [[nodiscard]] RunningSums weighted_sums(Source source, const Points& points,
                                          const double* weights) const {
    const Index n = points.size();
    Batch log_ratio;
    log_ratio_of_draws(task_.pair, source, points, log_ratio);
    IntegrandBatch columns(task_.formula());
    std::span<ScaledValues> values;
    if (balanced_) {
      Batch p_over_q;
      Batch log_mass;
      balance_heuristic(source, n, log_ratio, p_over_q, log_mass);
      values = columns.pointwise(n, p_over_q, log_mass);
    } else {
      values = columns.sampled(source, n, log_ratio);
    }
    // Two columns may share their memory, so the products go elsewhere.
    std::array<Batch, ValueAndGradient::max_integrals> products;
    for (std::size_t k = 0; k < values.size(); ++k) {
      std::transform(weights, weights + n, values[k].values, products[k] + 0, std::multiplies{});
      values[k].values = products[k];
    }
    return {n, values};
  }

  const Task& task_;
  mutable std::once_flag prepared_;
  /// Null for a side that does not draw.
  mutable std::array<SharedMap, 2> maps_;
  /// Whether both sides draw, and share Integrand::pointwise.
  mutable bool balanced_ = false;
};

}  // namespace

std::unique_ptr<PointSet> sobol_points(const Task& task) {
  const bool is_possible = std::ranges::all_of(sources, [&](Source source) {
    return !task.formula().draws_from(source) || task.pair[source].has_cube_map();
  });
  return is_possible ? std::make_unique<SobolPoints>(task) : nullptr;
}

}  // namespace relent::detail::inline qmc
