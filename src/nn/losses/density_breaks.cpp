#include "nn/losses/density_breaks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "math/batch.hpp"

namespace relent::detail::inline losses {
namespace {

/// Reads a density one point at a time.
class Probe {
 public:
  struct Reading {
    double x = 0;
    double log_density = 0;
    double slope = 0;
  };

  explicit Probe(const Model& model) : model_(model) {}

  double log_density(double x) {
    double out = 0;
    model_.log_density(point(x), {&out, 1});
    return out;
  }
  std::optional<double> slope(double x) {
    double out = 0;
    return model_.log_density_slope(point(x), {&out, 1}) ? std::optional(out) : std::nullopt;
  }
  Reading read(double x) { return {x, log_density(x), slope(x).value_or(0)}; }

 private:
  Points point(double x) {
    Points points = buffer_.first(1);
    points.values()[0] = x;
    return points;
  }

  const Model& model_;
  PointBuffer buffer_{1, 1};
};

/// A distance that clears the rounding of an edge at `x`.
double least_step(double x) { return std::max(4 * epsilon * std::abs(x), 1e-200); }

DensityBreak break_at(Probe& probe, double at) {
  constexpr double stride = 16;
  constexpr double level = 1e-6;
  DensityBreak found{.at = at};
  for (const double step : {-least_step(at), least_step(at)}) {
    const double near = probe.log_density(at + step);
    const double exponent = (probe.log_density(at + stride * step) - near) / std::log(stride);
    (step < 0 ? found.below : found.above) = near;
    if (std::abs(exponent) > level) {
      found.exponent = std::min(found.exponent, exponent);
    }
  }
  return found;
}

/// Only the library's own families have tail expansions, and they declare every break.
bool declares_its_breaks(const Model& model) {
  return std::ranges::all_of(flattened_components(model), [](const Model* leaf) {
    const std::optional<Interval> ends = leaf->support_of(0);
    return ends && leaf->tail_expansion(ends->upper, Tail::upper);
  });
}

/// Halves each interval of the grid until the trapezoid rule on the slope gives the change in the
/// log density, and adds the points where it never does. Returns false if that takes too long.
bool add_hidden_breaks(Probe& probe, const std::vector<double>& grid, double iqr,
                       std::vector<double>& points) {
  using Reading = Probe::Reading;
  const double negligible = -40 - std::log(iqr);
  const auto is_unexplained = [=](const Reading& a, const Reading& b) {
    const double misfit = (b.log_density - a.log_density) - (a.slope + b.slope) * (b.x - a.x) / 2;
    return std::max(a.log_density, b.log_density) > negligible && std::abs(misfit) > 1e-4;
  };
  std::vector<std::pair<Reading, Reading>> open;
  for (std::size_t i = 1; i < grid.size(); ++i) {
    open.emplace_back(probe.read(grid[i - 1]), probe.read(grid[i]));
  }
  for (Index budget = 1 << 18; !open.empty() && budget > 0; --budget) {
    const Reading a = open.back().first;
    const Reading b = open.back().second;
    open.pop_back();
    const Reading middle = probe.read(std::midpoint(a.x, b.x));
    const double step = least_step(middle.x);
    if (b.x - a.x > step) {
      for (const auto& half : {std::pair(a, middle), std::pair(middle, b)}) {
        if (is_unexplained(half.first, half.second)) {
          open.push_back(half);
        }
      }
    } else if (is_unexplained(a, b) && std::ranges::none_of(points, [&](double known) {
                 return std::abs(known - middle.x) < 1024 * step;
               })) {
      points.push_back(middle.x);
    }
  }
  return open.empty();
}

std::vector<double> sorted_draws(const Model& model) {
  PointBuffer buffer(1, batch_size);
  Points points = buffer.first(batch_size);
  RandomStream stream(0);
  model.draw(stream, points);
  std::vector<double> draws;
  for (const double x : std::as_const(points).values()) {
    draws.push_back(std::isnan(x) ? 0 : std::clamp(x, -1e300, 1e300));
  }
  std::ranges::sort(draws);
  return draws;
}

}  // namespace

std::vector<double> declared_points(const Model& model) {
  std::vector<double> points = model.kinks();
  for (const Interval& part : model.support_set(0).value_or(SupportSet{})) {
    points.insert(points.end(), {part.lower, part.upper});
  }
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

DensityBreaks find_density_breaks(const Model& model) {
  Probe probe(model);
  std::vector<double> grid = sorted_draws(model);
  DensityBreaks breaks;
  breaks.median = grid[batch_size / 2];
  breaks.iqr = grid[3 * batch_size / 4] - grid[batch_size / 4];
  breaks.has_slope = probe.slope(breaks.median).has_value();

  std::vector<double> points = declared_points(model);
  std::erase_if(points, [](double x) { return std::isinf(x); });
  if (breaks.has_slope && !declares_its_breaks(model)) {
    for (int power = -8; power < 56; ++power) {
      const double reach = std::ldexp(breaks.iqr, power);
      grid.insert(grid.begin(), grid.front() - reach);
      grid.push_back(grid.back() + reach);
    }
    breaks.has_slope = add_hidden_breaks(probe, grid, breaks.iqr, points);
  }
  for (const double at : points) {
    breaks.points.push_back(break_at(probe, at));
  }
  return breaks;
}

}  // namespace relent::detail::inline losses
