// Importance sampling: weighted means over draws from a proposal.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "divergence/log_ratio.hpp"
#include "estimators/monte_carlo/diagnostics.hpp"
#include "estimators/monte_carlo/monte_carlo.hpp"
#include "math/arrays.hpp"

namespace relent::detail::inline monte_carlo {
namespace {

/// Room for the weighted integrands at one batch of the proposal's draws. After them come p and q
/// over the proposal, whose means are 1.
class WeightedColumns {
 public:
  explicit WeightedColumns(const Task& task) : task_(task) {}

  std::span<ScaledValues> of_draws(RandomStream& stream, Points& points) {
    const Index n = points.size();
    task_.proposal->draw(stream, points);
    evaluate_densities(points);
    compare_densities(n, log_density_[0], log_density_[1], log_weight_, log_ratio_, log_mass_);
    std::size_t k = 0;
    for (const auto& integrand : task_.formula().integrands()) {
      const bool from_p = integrand->draws_from(Source::p);
      columns_[k] = from_p && integrand->draws_from(Source::q)
                        ? integrand->pointwise(n, log_ratio_, log_mass_, room_[k])
                        : one_sided(*integrand, from_p ? Source::p : Source::q, n, room_[k]);
      ++k;
    }
    for (const Batch& log_density : log_density_) {
      for (Index i = 0; i < n; ++i) {
        room_[k][i] = log_density[i] + log_weight_[i];
      }
      exp_each(n, room_[k], room_[k]);
      columns_[k] = {room_[k]};
      ++k;
    }
    return std::span(columns_).first(k);
  }

 private:
  void evaluate_densities(const Points& points) {
    const Index n = points.size();
    task_.proposal->log_density(points, log_weight_.first(n));
    for (double& value : log_weight_.first(n)) {
      if (!std::isfinite(value)) {
        refuse("the log density of the proposal is " + format_number(value) +
               " at a point that it drew");
      }
      value = -value;
    }
    for (const Source side : sources) {
      Batch& log_density = log_density_[static_cast<int>(side)];
      task_.pair[side].log_density(points, log_density.first(n));
      for (Index i = 0; i < n; ++i) {
        if (!(log_density[i] < infinity)) {
          refuse_log_density(side, log_density[i], points, i, ", which the proposal drew");
        }
      }
    }
  }

  /// The textbook form, for which the proposal need not cover the other side.
  ScaledValues one_sided(const Integrand& integrand, Source source, Index n, double* out) const {
    const Batch& log_density = log_density_[static_cast<int>(source)];
    const double sign = source == Source::p ? 1 : -1;
    // From e^40 on, an exponential integrand is a pure power. The rest of it goes into the weight,
    // since it may overflow where the product does not.
    const double rate = integrand.growth(source).rate;
    const double reach = rate > 0 ? 40 / rate : infinity;
    Batch log_ratio;
    Batch weight;
    double log_scale = 0;
    for (Index i = 0; i < n; ++i) {
      const double r = sign * log_ratio_[i];
      const double log_weight = log_density[i] + log_weight_[i];
      // Where the weight has underflowed, an infinite ratio is an overflow of a log density.
      const bool is_empty = log_weight < -746 && std::isinf(r);
      log_ratio[i] = is_empty ? 0 : std::min(r, reach);
      weight[i] = log_weight + (r > reach && !is_empty ? rate * (r - reach) : 0);
      log_scale = weight[i] < infinity ? std::max(log_scale, weight[i] - 300) : log_scale;
    }
    std::for_each(+weight, weight + n, [=](double& x) { x -= log_scale; });
    exp_each(n, weight, weight);
    const ScaledValues values = integrand.sampled(source, n, log_ratio, out);
    for (Index i = 0; i < n; ++i) {
      out[i] = values.values[i] == infinity ? infinity : values.values[i] * weight[i];
    }
    return {out, values.log_scale + log_scale};
  }

  static constexpr int most_columns = ValueAndGradient::max_integrals + 2;

  const Task& task_;
  std::array<Batch, 2> log_density_;
  Batch log_weight_;
  Batch log_ratio_;
  Batch log_mass_;
  std::array<Batch, most_columns> room_;
  std::array<ScaledValues, most_columns> columns_;
};

Finiteness weighted_variance(const Task& task) {
  if (task.pair.p.dimension() > 1) {
    return Finiteness::unknown;
  }
  Finiteness variance = Finiteness::finite;
  for (const auto& integrand : task.formula().integrands()) {
    for (const Source source : sources) {
      if (integrand->draws_from(source)) {
        const Growth growth = integrand->growth(source);
        variance = std::max(
            variance, check_tail_integral(task.pair, source, growth, 2, task.proposal).finiteness);
      }
    }
  }
  return variance;
}

/// A finite variance is no help if the draws have not yet reached a side's mass.
void warn_of_missed_mass(const Task& task, const RunningSums& sums, PairEstimate& result) {
  const auto n = static_cast<double>(sums.count());
  for (const Source source : sources) {
    const int column = sums.columns() - 2 + static_cast<int>(source);
    const double found = sums.mean(column);
    if (task.formula().draws_from(source) && std::isfinite(result.value) &&
        std::ranges::count(result.warnings, "heavy_tail", &Warning::code) == 0 &&
        1 - found > 6 * std::sqrt(sums.covariance(column, column) / n) + 10 / n) {
      result.warnings.push_back(heavy_tail("the proposal's draws found only " +
                                           format_number(std::floor(1000 * found) / 10) + "% of " +
                                           name_of(source) + "'s mass"));
    }
  }
}

}  // namespace

PairEstimate estimate_by_importance(const Task& task) {
  BlockLoop loop(task, [&](RandomStream& stream, Points points, Sums& sums) {
    WeightedColumns columns(task);
    sums[0].merge({points.size(), columns.of_draws(stream, points)});
  });
  PairEstimate result = run_blocks(task, Method::importance, loop);
  WeightedColumns pilot(task);
  const auto draw = [&](Source /*source*/, RandomStream& stream, Points& points,
                        IntegrandBatch& /*unweighted*/) { return pilot.of_draws(stream, points); };
  warn_of_heavy_tail(task, weighted_variance(task), draw, result);
  warn_of_missed_mass(task, loop.total()[0], result);
  inflate_error_for_rounding(task, result);
  return result;
}

}  // namespace relent::detail::inline monte_carlo
