#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <numbers>

#include "core/checks.hpp"
#include "distributions/model/sample.hpp"
#include "math/constants.hpp"
#include "plot/plot.hpp"
#include "plot/plot_range.hpp"
#include "relent/plot.hpp"

namespace relent {

using namespace detail;

namespace {

constexpr Index quantile_draws = 10'000;
constexpr int curve_steps = 400;
constexpr double most_bins = 60;
constexpr double largest = std::numeric_limits<double>::max();

/// Positions along the axis are x, or log10 x. Heights are densities of the position.
struct AxisTransform {
  bool logarithmic = false;

  [[nodiscard]] double position(double x) const { return logarithmic ? std::log10(x) : x; }
  [[nodiscard]] double x(double at) const { return logarithmic ? std::pow(10, at) : at; }
  [[nodiscard]] double log_jacobian(double value) const {
    return logarithmic ? std::log(value) + std::log(std::numbers::ln10) : 0;
  }
};

/// Unlike the whole width, this cannot overflow.
double half_width(Interval range) { return range.upper / 2 - range.lower / 2; }

/// A distribution or a sample to plot, with its quantiles, from which the x axis is chosen.
struct PlotInput {
  /// This is null for a sample.
  const Distribution* distribution = nullptr;
  std::span<const double> values{};
  bool is_integer = false;
  std::vector<double> quantiles{};

  [[nodiscard]] Interval range(AxisTransform scale) const {
    std::vector<double> positions;
    for (const double x : quantiles) {
      if (!scale.logarithmic || x > 0) {
        positions.push_back(scale.position(x));
      }
    }
    return positions.size() < 2 ? Interval{} : visible_range(positions);
  }
};

/// Seeded draws stand in for quantiles, which a user's class need not have.
PlotInput summarise_distribution(const Distribution& distribution) {
  std::vector<double> draws = distribution.rvs(quantile_draws, 0);
  for (double& x : draws) {
    x = std::isnan(x) ? 0 : std::clamp(x, -largest, largest);
  }
  std::ranges::sort(draws);
  constexpr Index trimmed = quantile_draws / 1000;
  return {
      .distribution = &distribution,
      .is_integer = distribution.space() == Space::discrete,
      .quantiles = plot_quantiles(std::span(draws).subspan(trimmed, quantile_draws - 2 * trimmed))};
}

PlotInput summarise_sample(std::span<const double> values) {
  const Index count = std::min(std::ssize(values), quantile_draws);
  std::vector<double> some(count);
  for (Index i = 0; i < count; ++i) {
    some[i] = values[i * std::ssize(values) / count];
  }
  std::ranges::sort(some);
  some.front() = std::ranges::min(values);
  some.back() = std::ranges::max(values);
  return {.values = values,
          .is_integer = std::ranges::all_of(
              values, [](double x) { return x == std::floor(x) && std::abs(x) < 0x1p52; }),
          .quantiles = plot_quantiles(some)};
}

/// Repeats each row in proportion to its weight, by systematic resampling.
Sample resampled(const Sample& weighted) {
  const Sample sample = without_weightless_rows(weighted);
  const double copies = std::max(4.0, 1e4 / static_cast<double>(sample.size()));
  std::vector<Index> rows;
  double owed = 0.5;
  for (Index row = 0; row < sample.size(); ++row) {
    owed += copies * weight_of(sample, row);
    rows.resize(static_cast<std::size_t>(owed), row);
  }
  return picked(sample, rows, {});
}

PlotInput summarise(const std::string& name, const Side& side) {
  if (side.is_list() || side.unnormalized()) {
    refuse("a plot takes lone distributions and samples, but '" + name + "' is " +
           (side.is_list() ? "a list" : "an Unnormalized"));
  }
  const std::optional<Sample>& sample = side.sample();
  const Index dimension = sample ? sample->dimension() : side.distributions()[0].dimension();
  if (dimension != 1) {
    refuse("a plot has one dimension, but '" + name + "' has " + std::to_string(dimension));
  }
  if (sample && !sample->categories(0).empty()) {
    refuse("a plot needs numbers, but " + column_name(*sample, 0) + " of '" + name +
           "' holds text");
  }
  return sample ? summarise_sample(sample->values())
                : summarise_distribution(side.distributions()[0]);
}

AxisTransform choose_scale(const std::vector<PlotInput>& in_view) {
  const auto allows = [](const PlotInput& input) {
    return input.distribution == nullptr
               ? input.quantiles.front() > 0
               : !input.is_integer && input.distribution->support().lower >= 0;
  };
  const auto wants = [](const PlotInput& input) { return wants_logarithm(input.quantiles); };
  return {std::ranges::all_of(in_view, allows) && std::ranges::any_of(in_view, wants)};
}

/// Adds `fraction` of the width at each end. The result is never a single point.
Interval widened(Interval range, double fraction) {
  const double least = 1e-13 * std::abs(range.upper) + 1e-300;
  const double half = half_width(range);
  const double margin = std::max(least, half > 0 ? 2 * fraction * half : 0.5);
  return {std::max(range.lower - margin, -largest), std::min(range.upper + margin, largest)};
}

Interval choose_window(const std::vector<PlotInput>& in_view, AxisTransform scale) {
  Interval window{infinity, -infinity};
  for (const PlotInput& input : in_view) {
    const Interval range = input.range(scale);
    window = {std::min(window.lower, range.lower), std::max(window.upper, range.upper)};
  }
  return widened(window, 0.03);
}

struct Histogram {
  std::vector<PlotPoint> outline;
  Index n_outside = 0;
};

/// The bin width is Freedman and Diaconis's, 2 IQR / cbrt(n), rounded up for integer data.
Histogram histogram(const PlotInput& input, AxisTransform scale, Interval window) {
  const auto quartile = [&](std::size_t i) {
    return scale.position(input.quantiles[i * (input.quantiles.size() - 1) / 4]);
  };
  const auto total = static_cast<double>(input.values.size());
  Interval range =
      widened({std::max(quartile(0), window.lower), std::min(quartile(4), window.upper)}, 0);
  const double wanted = half_width(range) * std::cbrt(total) / (quartile(3) - quartile(1));
  double bins = std::ceil(std::fmax(std::fmin(wanted, most_bins), 5));
  if (input.is_integer && !scale.logarithmic) {
    const double first = std::round(std::max(quartile(0), window.lower));
    const double count = std::round(std::min(quartile(4), window.upper)) - first + 1;
    const double width = count <= most_bins ? 1 : std::ceil(count / bins);
    bins = std::ceil(count / width);
    range = {first - 0.5, first - 0.5 + bins * width};
  }
  std::vector<double> counts(static_cast<std::size_t>(bins));
  Histogram result;
  for (const double x : input.values) {
    const double share = half_width({range.lower, scale.position(x)}) / half_width(range);
    if (share >= 0 && share <= 1) {
      ++counts[static_cast<std::size_t>(std::min(share * bins, bins - 1))];
    } else {
      ++result.n_outside;
    }
  }
  double before = 0;
  for (std::size_t i = 0; i <= counts.size(); ++i) {
    const double x = scale.x(std::lerp(range.lower, range.upper, static_cast<double>(i) / bins));
    const double height = i < counts.size() ? counts[i] / total * bins / 2 / half_width(range) : 0;
    result.outline.insert(result.outline.end(), {{x, before}, {x, height}});
    before = height;
  }
  return result;
}

/// The density on an even grid, at the quantiles (to catch a narrow peak) and at its edges.
std::vector<PlotPoint> density_curve(const PlotInput& input, AxisTransform scale, Interval window) {
  std::vector<double> xs = input.quantiles;
  for (const Interval range : {window, widened(input.range(scale), 0.2)}) {
    for (int i = 0; i <= curve_steps; ++i) {
      xs.push_back(scale.x(std::lerp(range.lower, range.upper, 1.0 * i / curve_steps)));
    }
  }
  const Interval support = input.distribution->support();
  for (const double edge : {support.lower, support.upper}) {
    xs.insert(xs.end(), {std::nextafter(edge, -infinity), edge, std::nextafter(edge, infinity)});
  }
  if (input.is_integer) {
    std::ranges::transform(xs, xs.begin(), [](double x) { return std::round(x); });
  }
  const Interval shown{scale.x(window.lower), scale.x(window.upper)};
  std::erase_if(xs, [&](double x) { return !(x >= shown.lower && x <= shown.upper); });
  std::ranges::sort(xs);
  xs.erase(std::unique(xs.begin(), xs.end()), xs.end());
  std::vector<PlotPoint> points;
  points.reserve(xs.size());
  for (const double x : xs) {
    points.push_back({x, std::exp(input.distribution->log_pdf(x) + scale.log_jacobian(x))});
  }
  return points;
}

/// The height that a series needs. A spike at an edge of the support does not count.
double needed_height(const PlotInput& input, const Series& series, AxisTransform scale) {
  const bool may_spike = input.distribution != nullptr && !input.is_integer;
  const Interval support =
      may_spike ? input.distribution->support() : Interval{-infinity, infinity};
  const double gap = half_width(input.range(scale)) / 50;
  double peak = 0;
  double inner_peak = 0;
  for (const auto& [x, y] : series.points) {
    const double at = scale.position(x);
    const bool is_near_edge =
        at - scale.position(support.lower) < gap || scale.position(support.upper) - at < gap;
    peak = std::max(peak, y);
    inner_peak = std::max(inner_peak, is_near_edge || std::isinf(y) ? 0 : y);
  }
  return inner_peak > 0 && peak > 10 * inner_peak ? 1.2 * inner_peak : peak;
}

/// Clips y to the ceiling, and adds an overflow marker at the peak of each clipped run.
void clip_at(double ceiling, std::vector<PlotPoint>& points) {
  std::vector<PlotPoint> tops;
  bool was_above = false;
  for (PlotPoint& point : points) {
    const bool is_above = point.y > ceiling;
    if (is_above && !was_above) {
      tops.push_back(point);
    } else if (is_above && point.y > tops.back().y) {
      tops.back() = point;
    }
    was_above = is_above;
    point.y = std::min(point.y, ceiling);
  }
  for (const PlotPoint& top : tops) {
    points.push_back({top.x, infinity});
  }
}

}  // namespace

std::string to_svg(const std::vector<std::pair<std::string, Side>>& sides,
                   const DensityPlotOptions& options) {
  std::vector<PlotInput> inputs;
  std::vector<PlotInput> in_view;
  std::deque<Side> unweighted;
  for (const auto& [name, side] : sides) {
    const bool has_weights = side.sample() && !side.sample()->weights().empty();
    inputs.push_back(
        summarise(name, has_weights ? unweighted.emplace_back(resampled(*side.sample())) : side));
    if (side.sample() || !options.range_of_samples) {
      in_view.push_back(inputs.back());
    }
  }
  if (in_view.empty()) {
    refuse(options.range_of_samples ? "a plot with range_of_samples needs a sample"
                                    : "a plot needs at least one side");
  }
  const AxisTransform scale = choose_scale(in_view);
  const Interval window = choose_window(in_view, scale);

  Plot plot{.title = options.title, .x = {options.x_label, scale.logarithmic}};
  Index n_outside = 0;
  double ceiling = 0;
  for (const PlotInput& input : inputs) {
    Series series{sides[plot.series.size()].first, Mark::area};
    if (input.distribution == nullptr) {
      Histogram bars = histogram(input, scale, window);
      series.points = std::move(bars.outline);
      n_outside += bars.n_outside;
    } else {
      series.points = density_curve(input, scale, window);
      const bool has_markers = input.is_integer && std::ssize(series.points) <= 80;
      series.mark = has_markers ? Mark::line_with_markers : Mark::line;
    }
    ceiling = std::max(ceiling, needed_height(input, series, scale));
    plot.series.push_back(std::move(series));
  }
  for (Series& series : plot.series) {
    clip_at(ceiling, series.points);
  }
  // A lone point draws nothing, and brings 0 onto the axis.
  plot.series.push_back({"", Mark::line, {{scale.x(window.lower), 0}}});
  if (n_outside > 0) {
    plot.x.label += " (" + std::to_string(n_outside) + " out of range)";
  }
  plot.y.label = scale.logarithmic                                     ? "density per decade"
                 : std::ranges::all_of(inputs, &PlotInput::is_integer) ? "probability"
                                                                       : "density";
  return render_svg(plot);
}

}  // namespace relent
