#include "estimators/monte_carlo/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "divergence/finiteness/supports.hpp"
#include "divergence/log_ratio.hpp"
#include "engine/block_loop.hpp"
#include "engine/delta_method.hpp"
#include "engine/exact.hpp"
#include "engine/result.hpp"
#include "engine/stopping.hpp"
#include "math/tail_index.hpp"

namespace relent::detail::inline monte_carlo {
namespace {

constexpr Index pilot_samples = 16 * block_size;

/// The column whose tail matters, if any does.
std::optional<std::size_t> unbounded_column(const Task& task, Source source) {
  const Integrands& integrands = task.formula().integrands();
  for (std::size_t k = 0; k < integrands.size(); ++k) {
    if (integrands[k]->draws_from(source) &&
        (task.proposal != nullptr || !integrands[k]->growth(source).is_bounded())) {
      return k;
    }
  }
  return std::nullopt;
}

/// The distances of a column's values from their median.
std::vector<double> pilot_magnitudes(const Task& task, Source source, std::size_t column,
                                     const DrawColumns& draw, Index n_samples) {
  std::vector<double> magnitudes(n_samples);
  std::optional<double> log_scale;
  const auto draw_block = [&](Index block) {
    PointBuffer buffer(task.pair.p.dimension());
    IntegrandBatch columns(task.formula());
    RandomStream stream = task.stream.child(block);
    const Index first = block * block_size;
    for_each_piece(std::min(block_size, n_samples - first), buffer.capacity(),
                   [&](Index start, Index n) {
                     Points points = buffer.first(n);
                     const ScaledValues values = draw(source, stream, points, columns)[column];
                     log_scale = log_scale.value_or(values.log_scale);
                     const double factor = std::exp(values.log_scale - *log_scale);
                     std::transform(values.values, values.values + n, &magnitudes[first + start],
                                    [=](double value) { return value == 0 ? 0 : value * factor; });
                   });
  };
  if (const Lockstep lockstep = lockstep_of(task)) {
    lockstep(divide_up(n_samples, block_size), draw_block);
  } else {
    parallel_for(divide_up(n_samples, block_size), 1, draw_block);
  }
  const auto middle = magnitudes.begin() + n_samples / 2;
  std::nth_element(magnitudes.begin(), middle, magnitudes.end());
  const double median = std::isfinite(*middle) ? *middle : 0;
  for (double& value : magnitudes) {
    value = std::abs(value - median);
  }
  return magnitudes;
}

// The variance is infinite from 1/2 on. The line is a little lower, since the error bar is already
// poor there, but stays 2.5 standard deviations of the fit above the 0.2 of ordinary integrands.
// Values pile up wherever the log ratio is stationary, and a pile at the threshold looks like a
// heavy tail to the fit, so the farthest values must agree. Their line is set on the reference
// pairs.
bool looks_heavy(const TailIndex& tail) {
  const double noise = 1 / std::sqrt(static_cast<double>(tail.points));
  return tail.shape > std::max(0.45, 0.2 + 3 * noise) && tail.hill_shape > 0.36 + 2.8 * noise;
}

bool is_known_constant(const Task& task, double value) {
  const std::optional<double> truth = closed_form(task);
  if (truth) {
    return std::abs(*truth - value) <= 1e-14 * std::max(std::abs(value), 1.0);
  }
  return are_disjoint(task.pair) || are_the_same(task.pair);
}

/// How far the divergence moves, on a few draws, if each log ratio is off by the rounding of the
/// log densities. It is 0 if that rounding is below `negligible`.
double effect_of_rounding(const Task& task, double negligible) {
  constexpr Index few = 8;
  const Formula& formula = task.formula();
  PointBuffer buffer(task.pair.p.dimension(),
                     std::min(few, points_per_batch(task.pair.p.dimension())));
  const Index n = buffer.capacity();
  RandomStream stream = task.stream.child(0);
  std::array<Batch, 2> log_ratios;
  double rounding = 0;
  for (const Source source : sources) {
    if (formula.draws_from(source)) {
      Points points = buffer.first(n);
      Batch own;
      draw_log_ratios(task.pair, source, stream, points, log_ratios[static_cast<int>(source)], own);
      double mean = 0;
      for (const double value : own.first(n)) {
        mean += std::abs(value) / static_cast<double>(n);
      }
      rounding = std::max(rounding, std::numeric_limits<double>::epsilon() * mean);
    }
  }
  if (rounding < negligible) {
    return 0;
  }
  const auto value_at = [&](double shift) {
    Sums sums;
    for (const Source source : sources) {
      if (const auto side = static_cast<int>(source); formula.draws_from(source)) {
        Batch shifted;
        std::ranges::transform(log_ratios[side].first(n), +shifted,
                               [=](double r) { return r + shift; });
        IntegrandBatch columns(formula);
        sums[side] = {n, columns.sampled(source, n, shifted)};
      }
    }
    return delta_method(formula, sums).value;
  };
  const double middle = value_at(0);
  return std::fmax(std::abs(value_at(rounding) - middle), std::abs(value_at(-rounding) - middle));
}

}  // namespace

Warning heavy_tail(const std::string& cause) {
  return {"heavy_tail", "The error bar cannot be trusted, because " + cause + "."};
}

void warn_of_heavy_tail(const Task& task, Finiteness variance, const DrawColumns& draw,
                        PairEstimate& result) {
  if (variance == Finiteness::finite || std::isinf(result.value)) {
    return;
  }
  if (variance == Finiteness::infinite) {
    result.warnings.push_back(heavy_tail("the integrand's variance is infinite"));
    return;
  }
  const Index n_samples = std::min(result.n_samples, pilot_samples);
  for (const Source source : sources) {
    const std::optional<std::size_t> column = unbounded_column(task, source);
    const std::optional<TailIndex> tail =
        column ? fit_tail_index(pilot_magnitudes(task, source, *column, draw, n_samples))
               : std::nullopt;
    if (tail && looks_heavy(*tail)) {
      const double shape = std::min(tail->shape, tail->hill_shape);
      result.warnings.push_back(heavy_tail(std::string("the integrand's ") +
                                           (shape < 1 ? "variance" : "mean") +
                                           " looks infinite: its tail has the Pareto shape " +
                                           format_number(std::round(100 * shape) / 100)));
      return;
    }
  }
}

void warn_of_heavy_tail(const Task& task, PairEstimate& result) {
  const auto draw = [&](Source source, RandomStream& stream, Points& points,
                        IntegrandBatch& columns) {
    return columns.of_draws(task.pair, source, stream, points);
  };
  warn_of_heavy_tail(task, task.variance, draw, result);
}

void inflate_error_for_rounding(const Task& task, PairEstimate& result) {
  if (result.std_error == 0 || std::isinf(result.std_error) || std::isinf(result.value)) {
    return;
  }
  // Less would add under 1% to the error.
  const double least = 0.1 * result.std_error;
  const double effect = effect_of_rounding(task, least / std::max(std::abs(result.value), 1.0));
  if (!(effect > least)) {
    return;
  }
  const auto misses_tolerance = [&] {
    return task.tolerance && half_width(result.std_error, result.degrees_of_freedom) >
                                 task.tolerance->allowed(result.value);
  };
  const bool missed_before = misses_tolerance();
  result.std_error = std::hypot(result.std_error, effect);
  if (!missed_before && misses_tolerance()) {
    result.warnings.push_back(tolerance_not_met("the limit of rounding in the log densities"));
  }
}

void inflate_error_if_constant(const Task& task, PairEstimate& result) {
  const auto n = static_cast<double>(result.n_samples);
  const bool all_equal = result.std_error * std::sqrt(n) <= 1e-14 * std::abs(result.value);
  if (all_equal && std::isfinite(result.value) && !is_known_constant(task, result.value)) {
    result.std_error = std::max(std::abs(result.value), 1.0) / n;
  }
}

}  // namespace relent::detail::inline monte_carlo
