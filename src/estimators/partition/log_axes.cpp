#include "estimators/partition/log_axes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "estimators/partition/quantile_grid.hpp"
#include "estimators/partition/rounded_edges.hpp"
#include "math/batch.hpp"

#include <hwy/foreach_target.h>

#include "math/elementary-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline partition {

namespace {

/// Writes the points whose offsets are `factor * power(step)`.
template <class Power>
HWY_INLINE void write_points(double origin, double middle, double factor, const Power& power,
                             Index n, const double* steps, const Column& out) {
  const auto kernel = [=](V step, Out x, Out anchor, Out offset, Out log_offset) HWY_ATTR {
    const V distance = factor * power(step);
    x = origin + distance;
    anchor = splat(origin);
    offset = distance;
    log_offset = middle + step;
  };
  transform(n, kernel, steps, into(out.x), into(out.origin), into(out.offset),
            into(out.log_offset));
}

}  // namespace

void log_axis_kernel(const LogAxis& axis, double middle, Index total, const double* all_steps,
                     const Column& all) {
  const bool by_factor = std::abs(middle) < 350 && std::abs(all_steps[0]) < 350 &&
                         std::abs(all_steps[total - 1]) < 350;
  const double factor = axis.direction * (by_factor ? std::exp(middle) : 1);
  for_each_piece(total, 128, [&](Index start, Index n) HWY_ATTR {
    const double* steps = all_steps + start;
    const Column out = shifted(all, start);
    if (by_factor && std::abs(steps[n - 1] - steps[0]) < 0.125) {
      // Close steps share an exponential, and the series for the rest is within 5e-17.
      const double centre = (steps[0] + steps[n - 1]) / 2;
      const auto series = [=](V step) HWY_ATTR {
        return polynomial(step - centre, 1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720,
                          1.0 / 5040, 1.0 / 40320);
      };
      write_points(axis.origin, middle, factor * std::exp(centre), series, n, steps, out);
    } else {
      const auto whole = [rest = by_factor ? 0 : middle](V step)
                             HWY_ATTR { return exp(rest + step); };
      write_points(axis.origin, middle, factor, whole, n, steps, out);
    }
  });
}

}  // namespace relent::detail::HWY_NAMESPACE::inline partition
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relent::detail::inline partition {

HWY_EXPORT(log_axis_kernel);

namespace {

struct GridPoint {
  Point point;
  /// The distance to the nearest other quantile of the same component.
  double gap = 0;
};

double distance(const Point& a, const Point& b) {
  const double between = std::abs((a.origin - b.origin) + (a.offset - b.offset));
  return std::isnan(between) ? 0 : between;
}

struct Landmarks {
  std::vector<double> anchors;
  std::vector<GridPoint> quantiles;
};

Landmarks landmarks_of(const Pair& pair) {
  Landmarks found;
  // A centre and the width of its peak.
  std::vector<std::pair<double, double>> centres;
  for (const Source source : sources) {
    const std::vector<double> edges = edges_and_kinks(pair[source]);
    found.anchors.insert(found.anchors.end(), edges.begin(), edges.end());
    for (const Model* leaf : flattened_components(pair[source])) {
      if (!leaf->support_set(0)) {
        // The likeliest place for an edge that is not declared.
        found.anchors.push_back(0);
      }
      const std::vector<Point> points = quantile_grid(*leaf);
      for (std::size_t i = 0; i < points.size(); ++i) {
        const double below = i > 0 ? distance(points[i], points[i - 1]) : infinity;
        const double above = i + 1 < points.size() ? distance(points[i], points[i + 1]) : infinity;
        found.quantiles.push_back({points[i], std::min(below, above)});
        if (i == points.size() / 2) {
          centres.emplace_back(points[i].origin, found.quantiles.back().gap);
        }
      }
    }
  }
  // A centre needs no anchor of its own if one lies within its peak. The narrowest choose first.
  std::vector<double>& anchors = found.anchors;
  std::sort(anchors.begin(), anchors.end());
  anchors.erase(std::unique(anchors.begin(), anchors.end()), anchors.end());
  std::sort(centres.begin(), centres.end(), [](auto a, auto b) { return a.second < b.second; });
  for (const auto& [centre, width] : centres) {
    const auto next = std::lower_bound(anchors.begin(), anchors.end(), centre - 2 * width);
    if (next == anchors.end() || *next > centre + 2 * width) {
      anchors.insert(next, centre);
    }
  }
  return found;
}

struct Breakpoint {
  double t = 0;
  /// Another breakpoint within this distance makes this one needless.
  double slack = 0;
};

/// The breakpoints of the axes that go down and up from each anchor in turn.
std::vector<std::vector<Breakpoint>> sort_into_axes(const Landmarks& landmarks) {
  const std::vector<double>& anchors = landmarks.anchors;
  std::vector<std::vector<Breakpoint>> breakpoints(2 * anchors.size());
  for (const auto& [point, gap] : landmarks.quantiles) {
    const auto from = [&, &point = point](double anchor) {
      return (point.origin - anchor) + point.offset;
    };
    auto nearest = std::partition_point(anchors.begin(), anchors.end() - 1,
                                        [&](double anchor) { return from(anchor) > 0; });
    if (nearest != anchors.begin() && from(nearest[-1]) < -from(*nearest)) {
      --nearest;
    }
    const bool is_own = point.origin == *nearest;
    const double offset = is_own ? point.offset : from(*nearest);
    const double t = is_own ? point.log_offset : std::log(std::abs(offset));
    if (std::isfinite(t)) {
      const double relative_gap = gap > 0 ? std::min(1.0, gap / std::abs(offset)) : 0;
      breakpoints[2 * (nearest - anchors.begin()) + (std::signbit(offset) ? 0 : 1)].push_back(
          {t, 0.3 * relative_gap});
    }
  }
  return breakpoints;
}

std::vector<double> thinned(std::vector<Breakpoint> breakpoints, Interval t_range, double end) {
  std::sort(breakpoints.begin(), breakpoints.end(),
            [](const Breakpoint& a, const Breakpoint& b) { return a.t < b.t; });
  std::vector<double> kept;
  for (const Breakpoint& cut : breakpoints) {
    const bool is_needed = kept.empty() || cut.t > kept.back() + cut.slack;
    if (is_needed && cut.t > t_range.lower + 1 &&
        cut.t < std::min(end - cut.slack, t_range.upper - 1)) {
      kept.push_back(cut.t);
    }
  }
  if (std::isfinite(end) || kept.empty()) {
    kept.push_back(std::isfinite(end) ? end : std::max(0.0, t_range.lower + 1));
  }
  return kept;
}

}  // namespace

std::vector<double> graded(const std::vector<double>& breakpoints) {
  constexpr double ratio = 8;
  const auto width_before = [&](std::size_t i) {
    return i > 0 && i < breakpoints.size() ? std::min(breakpoints[i] - breakpoints[i - 1], 1.0)
                                           : 1.0;
  };
  std::vector<double> all = breakpoints;
  for (std::size_t i = 1; i < breakpoints.size(); ++i) {
    const double half = (breakpoints[i] - breakpoints[i - 1]) / 2;
    for (double step = ratio * width_before(i - 1); step < half; step *= ratio) {
      all.push_back(breakpoints[i - 1] + step);
    }
    for (double step = ratio * width_before(i + 1); step < half; step *= ratio) {
      all.push_back(breakpoints[i] - step);
    }
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::vector<LogAxis> log_axes(const Pair& pair) {
  const Landmarks landmarks = landmarks_of(pair);
  const std::vector<double>& anchors = landmarks.anchors;
  std::vector<std::vector<Breakpoint>> breakpoints = sort_into_axes(landmarks);
  const std::array supports{pair.p.support_set(0), pair.q.support_set(0)};
  const RoundedEdges edges(pair);
  const bool are_built_in = is_all_built_in(pair.p) && is_all_built_in(pair.q);
  std::vector<LogAxis> axes;
  for (Index i = 0; i < std::ssize(breakpoints); ++i) {
    LogAxis axis{.origin = anchors[i / 2], .direction = i % 2 == 0 ? -1.0 : 1.0};
    const Index next = i / 2 + (i % 2 == 0 ? -1 : 1);
    axis.is_unbounded = next < 0 || next == std::ssize(anchors);
    const double far = axis.is_unbounded ? axis.direction * infinity : anchors[next];
    const Interval gap{std::min(axis.origin, far), std::max(axis.origin, far)};
    axis.has_mass = {may_have_mass(supports[0], gap), may_have_mass(supports[1], gap)};
    const double length =
        (gap.upper - gap.lower) + (edges.error_at(gap.upper) - edges.error_at(gap.lower));
    if ((!axis.has_mass[0] && !axis.has_mass[1]) || !(length > 0)) {
      continue;
    }
    const double end =
        length < infinity ? std::log(length) - log_two : std::log(gap.upper / 2 - gap.lower / 2);
    if (!are_built_in) {
      const double finest = std::log(std::max(0x1p-46 * std::abs(axis.origin), 1e-300));
      axis.t_range = {std::min(finest, end - 1), 700};
    }
    axis.breakpoints = graded(thinned(std::move(breakpoints[i]), axis.t_range, end));
    axes.push_back(std::move(axis));
  }
  return axes;
}

void place_on_axis(const LogAxis& axis, double middle, Index n, const double* step, Column& out,
                   Index start) {
  out.form = Column::Form::anchored_with_log;
  HWY_DYNAMIC_DISPATCH(log_axis_kernel)(axis, middle, n, step, shifted(out, start));
}

}  // namespace relent::detail::inline partition
#endif
