#include "divergences/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/text.hpp"
#include "divergences/block_loop.hpp"
#include "divergences/supports.hpp"
#include "math/tail_index.hpp"

namespace relent::detail {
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

std::vector<double> pilot_magnitudes(const Task& task, Source source, std::size_t column,
                                     const DrawColumns& draw, Index n_samples) {
  std::vector<double> magnitudes;
  magnitudes.reserve(n_samples);
  PointBuffer buffer(task.pair.p.dimension());
  Columns columns(task.formula());
  std::optional<double> log_scale;
  for_each_piece(n_samples, block_size, [&](Index start, Index in_block) {
    RandomStream stream = task.stream.child(start / block_size);
    for_each_piece(in_block, buffer.capacity(), [&](Index /*start*/, Index n) {
      Points points = buffer.first(n);
      const ScaledValues values = draw(source, stream, points, columns)[column];
      log_scale = log_scale.value_or(values.log_scale);
      const double factor = std::exp(values.log_scale - *log_scale);
      for (const double value : std::span(values.values, n)) {
        magnitudes.push_back(value == 0 ? 0 : std::abs(value) * factor);
      }
    });
  });
  return magnitudes;
}

// The variance is infinite from 1/2 on. The line is a little lower, since the error bar is already
// poor there, but stays 2.5 standard deviations of the fit above the 0.2 of ordinary integrands.
bool looks_heavy(const TailIndex& tail) {
  return tail.shape > std::max(0.45, 0.2 + 3 / std::sqrt(static_cast<double>(tail.points)));
}

Warning heavy_tail(const std::string& cause) {
  return {"heavy_tail", "The error bar cannot be trusted, because " + cause + "."};
}

bool is_known_constant(const Task& task, double value) {
  const std::optional<double> truth = closed_form(task);
  if (truth) {
    return std::abs(*truth - value) <= 1e-14 * std::max(std::abs(value), 1.0);
  }
  return are_disjoint(task.pair) || are_the_same(task.pair);
}

}  // namespace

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
      result.warnings.push_back(
          heavy_tail(std::string("the integrand's ") + (tail->shape < 1 ? "variance" : "mean") +
                     " looks infinite: its tail has the Pareto shape " +
                     format_number(std::round(100 * tail->shape) / 100)));
      return;
    }
  }
}

void warn_of_heavy_tail(const Task& task, PairEstimate& result) {
  const auto draw = [&](Source source, RandomStream& stream, Points& points, Columns& columns) {
    return columns.of_draws(task.pair, source, stream, points);
  };
  warn_of_heavy_tail(task, task.variance, draw, result);
}

void doubt_equal_draws(const Task& task, PairEstimate& result) {
  const auto n = static_cast<double>(result.n_samples);
  const bool all_equal = result.std_error * std::sqrt(n) <= 1e-14 * std::abs(result.value);
  if (all_equal && std::isfinite(result.value) && !is_known_constant(task, result.value)) {
    result.std_error = std::max(std::abs(result.value), 1.0) / n;
  }
}

}  // namespace relent::detail
