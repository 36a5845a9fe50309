#include "estimators/partition/peaks.hpp"

#include <algorithm>
#include <cmath>

#include "estimators/partition/density_ratios.hpp"
#include "estimators/partition/quantile_grid.hpp"

namespace relent::detail::inline partition {
namespace {

/// A peak is resolved if its logarithm falls by less than this between neighbouring points.
constexpr double resolved_fall = 4;
/// Logarithms this close are level. Only the ends of a level stretch count as peaks, since rounding
/// makes many inside it.
constexpr double level_fall = 0.01;
/// A peak whose logarithm is this far below the highest adds nothing to a double.
constexpr double negligible_fall = 80;
/// The most pairs of components that are scanned apart.
constexpr std::size_t most_component_pairs = 100;

/// The shape of an integrand where the densities are far apart: p^order q^(1 - order) or, with
/// `linear_in`, that side's density times the log ratio.
struct Envelope {
  double order = 0;
  std::optional<Source> linear_in{};

  [[nodiscard]] bool is_bounded() const { return !linear_in && order > 0 && order < 1; }
  [[nodiscard]] double log_value(double log_ratio, double log_mass) const {
    if (!linear_in) {
      return log_mass + log_ratio * (log_ratio < 0 ? order : order - 1);
    }
    // The log ratio is rounded up to where it can move a peak, which saves most logarithms.
    const double r = *linear_in == Source::p ? log_ratio : -log_ratio;
    return log_mass + (r > 64 ? std::log(r / 64) : std::min(r, 0.0));
  }
};

std::vector<Envelope> envelopes_of(const Formula& formula) {
  std::vector<Envelope> envelopes;
  for (const Source larger : sources) {
    if (const Growth growth = formula.growth(larger); growth.rate > 0) {
      envelopes.push_back({larger == Source::p ? 1 + growth.rate : -growth.rate});
    } else if (growth.linear) {
      envelopes.push_back({.linear_in = larger});
    }
  }
  if (const std::optional<double> order = formula.affinity_order(); order && *order < 1) {
    envelopes.push_back({*order});
  }
  return envelopes;
}

struct Peak {
  std::size_t axis = 0;
  double t = 0;
  double width = 0;  ///< In t. It is 0 if the axis's breakpoints already resolve the peak.
  double height = 0;
};

class PeakSearch {
 public:
  /// On the axes of a discrete pair, the distance e^t is rounded to a whole number.
  PeakSearch(const Task& task, const std::vector<LogAxis>& axes)
      : pair_(task.pair),
        axes_(axes),
        is_discrete_(task.pair.p.space_of(0) == Space::discrete),
        // A user's class is not asked about points more than 20 orders of magnitude out.
        reach_(is_all_built_in(task.pair.p) && is_all_built_in(task.pair.q) ? 1e12 : 46),
        ratios_(task, false) {
    for (const LogAxis& axis : axes) {
      grids_.push_back(grid_along(axis));
    }
  }

  /// The peaks that matter and that the breakpoints do not resolve.
  std::vector<Peak> unresolved_peaks(const Envelope& envelope) {
    std::vector<Peak> peaks;
    scan(envelope, pair_, peaks);
    const auto highest = [&] {
      return peaks.empty() ? -infinity : std::ranges::max(peaks, {}, &Peak::height).height;
    };
    // Beyond the quantiles of all components, a bounded integrand has too little to matter beside
    // such a peak.
    if (envelope.is_bounded() && highest() > -8) {
      return {};
    }
    for (const Pair& parts : component_pairs(envelope)) {
      const std::size_t first = peaks.size();
      scan(envelope, parts, peaks);
      for (Peak& peak : std::span(peaks).subspan(first)) {
        peak.height = heights(envelope, pair_, axes_[peak.axis], {&peak.t, 1})[0];
      }
    }
    const double top = highest();
    const double least = top < infinity ? top - negligible_fall - 1e-12 * std::abs(top) : top;
    std::erase_if(peaks, [=](const Peak& peak) { return peak.width == 0 || peak.height < least; });
    return peaks;
  }

 private:
  /// Three points to a panel, and past the open ends in steps that grow.
  [[nodiscard]] std::vector<double> grid_along(const LogAxis& axis) const {
    const std::vector<double>& cuts = axis.breakpoints;
    std::vector<double> grid;
    grid.reserve(3 * cuts.size() + 64);
    const auto go_out = [&](double from, double direction, double gap) {
      for (double step = std::clamp(gap / 2, 1e-14, 0.5); step < reach_;
           step *= step < 32 ? 2 : 8) {
        const double t = from + direction * step;
        if (t < axis.t_range.lower || t > axis.t_range.upper) {
          break;
        }
        grid.push_back(t);
      }
    };
    go_out(cuts.front(), -1, cuts.size() > 1 ? cuts[1] - cuts[0] : 1);
    std::reverse(grid.begin(), grid.end());
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const double third = (cuts[i] - cuts[i - 1]) / 3;
      grid.insert(grid.end(), {cuts[i - 1], cuts[i - 1] + third, cuts[i] - third});
    }
    grid.push_back(cuts.back());
    if (axis.is_unbounded) {
      go_out(cuts.back(), 1, cuts.size() > 1 ? cuts.back() - cuts.end()[-2] : 1);
    }
    grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
    return grid;
  }

  /// A positive power of a mixture is about the largest of its components' powers, and the broad
  /// peak of one can hide the narrow peak of another from the grid.
  [[nodiscard]] std::vector<Pair> component_pairs(const Envelope& envelope) const {
    const auto parts_of = [](const Model& side, double power) {
      return power > 0 ? flattened_components(side) : std::vector{&side};
    };
    const std::vector<const Model*> of_p = parts_of(pair_.p, envelope.order);
    const std::vector<const Model*> of_q = parts_of(pair_.q, 1 - envelope.order);
    const std::size_t count = of_p.size() * of_q.size();
    std::vector<Pair> pairs;
    if (!envelope.linear_in && count > 1 && count <= most_component_pairs) {
      for (std::size_t i = 0; i < count; ++i) {
        pairs.push_back({*of_p[i / of_q.size()], *of_q[i % of_q.size()]});
      }
    }
    return pairs;
  }

  /// The log of the envelope times dx/dt, or -inf where it is unknown. Valid until the next call.
  std::span<const double> heights(const Envelope& envelope, const Pair& parts, const LogAxis& axis,
                                  std::span<const double> t) {
    heights_.resize(t.size());
    for_each_piece(std::ssize(t), batch_size, [&](Index start, Index n) {
      Points points = buffer_.first(n);
      Column& column = points.detail_columns()[0];
      place_on_axis(axis, 0, n, &t[start], column, 0);
      if (is_discrete_) {
        column.form = Column::Form::plain;
        std::transform(column.x, column.x + n, column.x, [](double x) { return std::round(x); });
      }
      ratios_.compare(parts, points, column.log_offset);
      for (Index i = 0; i < n; ++i) {
        const double height = envelope.log_value(ratios_.log_ratio()[i], ratios_.log_mass()[i]);
        // Only an overflow that DensityRatios vouches for has the log mass 0.
        heights_[start + i] =
            height < infinity || (height == infinity && ratios_.log_mass()[i] == 0) ? height
                                                                                    : -infinity;
      }
    });
    return heights_;
  }

  /// The neighbours of point i, and how far the lower of them is below it.
  static std::pair<Interval, double> around(std::span<const double> t, std::span<const double> h,
                                            std::size_t i) {
    const std::size_t before = i > 0 ? i - 1 : i;
    const std::size_t after = std::min(i + 1, t.size() - 1);
    return {{t[before], t[after]}, h[i] - std::min(h[before], h[after])};
  }

  void scan(const Envelope& envelope, const Pair& parts, std::vector<Peak>& peaks) {
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      const std::vector<double>& t = grids_[a];
      const std::span<const double> h = heights(envelope, parts, axes_[a], t);
      std::vector<std::pair<Peak, Interval>> coarse;
      for (std::size_t i = 0; i < t.size(); ++i) {
        const double neighbour = std::max(h[i > 0 ? i - 1 : i], h[std::min(i + 1, t.size() - 1)]);
        if (h[i] == -infinity || h[i] + level_fall < neighbour) {
          continue;
        }
        const auto [bracket, fall] = around(t, h, i);
        const Peak peak{a, t[i], 0, h[i]};
        const std::vector<double>& cuts = axes_[a].breakpoints;
        if (fall < 2 * resolved_fall && t[i] >= cuts.front() && t[i] <= cuts.back()) {
          peaks.push_back(peak);
        } else if (fall > level_fall) {
          coarse.emplace_back(peak, bracket);
        }
      }
      for (const auto& [peak, bracket] : coarse) {
        peaks.push_back(zoomed(envelope, parts, peak, bracket));
      }
    }
  }

  /// Narrows the bracket until the peak is resolved, or rounding or whole numbers hide the rest.
  Peak zoomed(const Envelope& envelope, const Pair& parts, Peak peak, Interval bracket) {
    constexpr int steps = 8;  // On each side of the best point so far.
    while (true) {
      const double finest = std::max(4 * epsilon * std::max(std::abs(peak.t), 1.0),
                                     is_discrete_ ? std::exp(-bracket.upper) / 4 : 0);
      if (peak.height == infinity) {
        peak.width = finest;
        return peak;
      }
      std::array<double, 2 * steps + 1> t{};
      for (int i = 0; i <= 2 * steps; ++i) {
        const double span = i < steps ? peak.t - bracket.lower : bracket.upper - peak.t;
        t[i] = peak.t + span * (i - steps) / steps;
      }
      const std::span<double> distinct(t.begin(), std::unique(t.begin(), t.end()));
      const std::span<const double> h = heights(envelope, parts, axes_[peak.axis], distinct);
      const auto best = static_cast<std::size_t>(std::ranges::max_element(h) - h.begin());
      const auto [narrower, fall] = around(distinct, h, best);
      bracket = narrower;
      peak = {peak.axis, t[best], std::max((bracket.upper - bracket.lower) / 2, finest), h[best]};
      if (!(fall > resolved_fall + 16 * epsilon * std::abs(peak.height) && peak.width > finest) &&
          peak.height < infinity) {
        return peak;
      }
    }
  }

  Pair pair_;
  const std::vector<LogAxis>& axes_;
  bool is_discrete_;
  double reach_;  ///< How far in t the grids go past the breakpoints.
  std::vector<std::vector<double>> grids_;
  DensityRatios ratios_;
  PointBuffer buffer_{1};
  std::vector<double> heights_;
};

std::vector<Peak> peaks_along(const Task& task, const std::vector<LogAxis>& axes) {
  const std::vector<Envelope> envelopes = envelopes_of(task.formula());
  std::vector<Peak> peaks;
  if (!envelopes.empty()) {
    PeakSearch search(task, axes);
    for (const Envelope& envelope : envelopes) {
      const std::vector<Peak> found = search.unresolved_peaks(envelope);
      peaks.insert(peaks.end(), found.begin(), found.end());
    }
  }
  return peaks;
}

/// Adds `centre` and points on each side of it, at distances that grow from `width` to `reach`.
void add_graded(double centre, double width, double reach, Interval range,
                std::vector<double>& breakpoints) {
  const auto add = [&](double at) {
    if (at >= range.lower && at <= range.upper) {
      breakpoints.push_back(at);
    }
  };
  add(centre);
  for (double step = width; step == width || step < reach; step *= 4) {
    add(centre - step);
    add(centre + step);
  }
}

void sort_distinct(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

std::vector<LogAxis> axes_with_peaks(const Task& task) {
  std::vector<LogAxis> axes = log_axes(task.pair);
  std::vector<bool> has_peak(axes.size());
  for (const Peak& peak : peaks_along(task, axes)) {
    LogAxis& axis = axes[peak.axis];
    std::vector<double>& cuts = axis.breakpoints;
    const Interval range{axis.t_range.lower + 1,
                         axis.is_unbounded ? axis.t_range.upper - 1 : cuts.back()};
    add_graded(peak.t, peak.width, 16 * peak.width, range, cuts);
    sort_distinct(cuts);
    has_peak[peak.axis] = true;
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (has_peak[i]) {
      axes[i].breakpoints = graded(axes[i].breakpoints);
    }
  }
  return axes;
}

void add_integer_peaks(const Task& task, std::vector<double>& breakpoints) {
  sort_distinct(breakpoints);
  const Interval known{breakpoints.front(), breakpoints.back()};
  const std::array supports{task.pair.p.support_set(0), task.pair.q.support_set(0)};
  const auto has_mass = [&](Interval part) {
    return may_have_mass(supports[0], part) || may_have_mass(supports[1], part);
  };
  // Past 1e299 the lengths of sums would overflow.
  constexpr Interval t_range{0, 688};
  std::vector<LogAxis> axes{{.origin = known.lower - 1,
                             .is_unbounded = has_mass({known.upper - 0.5, infinity}),
                             .t_range = t_range}};
  for (const double at : breakpoints) {
    axes[0].breakpoints.push_back(std::log1p(at - known.lower));
  }
  if (has_mass({-infinity, known.lower - 0.5})) {
    axes.push_back({known.lower, -1, {0.0}, true, t_range});
  }
  for (const Peak& peak : peaks_along(task, axes)) {
    const double distance = std::exp(peak.t);
    const double centre = std::round(axes[peak.axis].origin + axes[peak.axis].direction * distance);
    // A power of two, and wide enough for strides between doubles.
    const double width = std::exp2(std::ceil(
        std::log2(std::max({distance * std::min(peak.width, 1.0), 0x1p-46 * distance, 8.0}))));
    add_graded(centre, width, std::min(distance, 0x1p16 * width), {-infinity, infinity},
               breakpoints);
  }
  sort_distinct(breakpoints);
}

}  // namespace relent::detail::inline partition
