#include "estimators/samples/known_side.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/model/sample.hpp"
#include "divergence/log_ratio.hpp"
#include "math/batch.hpp"

namespace relent::detail::inline samples {
namespace {

std::string point_text(std::span<const double> point) {
  constexpr std::size_t most_shown = 5;
  std::string text;
  for (std::size_t c = 0; c < std::min(point.size(), most_shown); ++c) {
    text += (c > 0 ? ", " : "") + format_number(point[c]);
  }
  return point.size() == 1 ? text : "[" + text + (point.size() > most_shown ? ", ...]" : "]");
}

std::span<const double> recorded_row(const SampleTask& task, Index row) {
  return task.sides[task.sampled()].sample->values().subspan(row * task.dimension(),
                                                             task.dimension());
}

/// The log density, if it is finite, when each coordinate on an edge moves inward as far as it was
/// spread.
std::optional<double> log_density_nearby(const SampleTask& task, std::span<const double> recorded,
                                         const double* spread) {
  std::vector<double> moved(recorded.begin(), recorded.end());
  for (std::size_t c = 0; c < moved.size(); ++c) {
    const Interval support = task.model()->support(static_cast<Index>(c));
    const double step = std::abs(spread[c] - recorded[c]);
    moved[c] += recorded[c] == support.lower ? step : recorded[c] == support.upper ? -step : 0;
  }
  const double found = model_log_densities(task, moved).front();
  return std::isfinite(found) ? std::optional(found) : std::nullopt;
}

}  // namespace

Draws draw_from_model(const SampleTask& task, Index count, Index columns) {
  const Model& model = *task.model();
  Draws draws{{columns, std::vector<double>(count * columns), std::vector<double>(count, 1),
               positions_below(count)},
              std::vector<double>(count)};
  PointBuffer buffer(model.dimension());
  RandomStream stream = task.stream;
  for_each_piece(count, buffer.capacity(), [&](Index start, Index n) {
    Points points = buffer.first(n);
    model.draw(stream, points);
    Batch log_densities;
    model.log_density(points, log_densities.first(n));
    for (Index i = 0; i < n; ++i) {
      if (!std::isfinite(log_densities[i])) {
        refuse_log_density(opposite(task.sampled()), log_densities[i], points, i,
                           ", which it drew itself");
      }
      draws.log_densities[start + i] = log_densities[i];
      for (Index c = 0; c < columns; ++c) {
        draws.rows[start + i][c] =
            std::clamp(std::as_const(points).values(c)[i], -largest_double, largest_double);
      }
    }
  });
  return draws;
}

std::vector<double> model_log_densities(const SampleTask& task, std::span<const double> points) {
  std::vector<double> logs = task.model()->log_pdf(points);
  const auto bad = std::find_if(logs.begin(), logs.end(), [](double x) { return std::isnan(x); });
  if (bad != logs.end()) {
    refuse("the log density of " + name_of(opposite(task.sampled())) + " is nan at " +
           point_text(points.subspan((bad - logs.begin()) * task.dimension(), task.dimension())));
  }
  return logs;
}

std::vector<double> model_log_densities(const SampleTask& task, const Rows& untied) {
  std::vector<double> logs(untied.size());
  if (task.model() == nullptr) {
    return logs;
  }
  const std::vector<double> recorded =
      model_log_densities(task, task.sides[task.sampled()].sample->values());
  for (Index i = 0; i < untied.size(); ++i) {
    const std::span<const double> row = recorded_row(task, untied.origins[i]);
    logs[i] = recorded[untied.origins[i]];
    if (std::isinf(logs[i]) && untied.dimension == task.dimension()) {
      logs[i] = log_density_nearby(task, row, untied[i]).value_or(logs[i]);
    }
    if (logs[i] == infinity) {
      refuse("knn: the density of " + name_of(opposite(task.sampled())) + " is infinite at " +
             point_text(row) + ", which is a row of " + name_of(task.sampled()));
    }
  }
  return logs;
}

PairEstimate outside_support(const SampleTask& task, Index row) {
  std::string place;
  for (Index c = task.dimension(); c-- > 0;) {
    const double x = recorded_row(task, row)[c];
    const Interval support = task.model()->support_of(c).value_or(Interval{-infinity, infinity});
    if (task.dimension() == 1 || x < support.lower || x > support.upper) {
      place = " (" + column_name(*task.sides[task.sampled()].sample, c) + ")";
    }
  }
  return {.value = infinity,
          .warnings = {{"support_mismatch",
                        "The value is inf because " + name_of(task.sampled()) + " has a row at " +
                            point_text(recorded_row(task, row)) + place + ", where " +
                            name_of(opposite(task.sampled())) + " has no mass."}}};
}

}  // namespace relent::detail::inline samples
