#include "plot/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>

#include "core/text.hpp"
#include "plot/plot_scale.hpp"
#include "plot/xml_text.hpp"

namespace relent::detail::inline plot {
namespace {

// In pixels, with y downwards.
constexpr double least_width = 800;
constexpr double least_height = 460;
constexpr double left = 84;
constexpr double right = 580;
constexpr double top = 48;
constexpr double bottom = 400;
constexpr double legend_left = right + 16;
constexpr double legend_step = 22;

constexpr std::size_t longest_title = 92;
constexpr std::size_t longest_label = 48;
constexpr std::size_t longest_name = 120;

// Okabe and Ito's colours, which stay apart for colour-blind readers. Dashes tell later series
// apart.
constexpr std::array<std::string_view, 7> colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                  "#e69f00", "#56b4e9", "#000000"};
constexpr std::array<std::string_view, 3> dashes{"none", "6 4", "2 3"};

std::string pixels(double value) { return format_number(std::round(10 * value) / 10); }

std::string pixels(PlotPoint at) { return pixels(at.x) + " " + pixels(at.y); }

std::string attribute(std::string_view name, std::string_view value) {
  return " " + std::string(name) + "=\"" + std::string(value) + "\"";
}

std::string path(const std::string& steps, const std::string& attributes) {
  return "<path" + attribute("d", steps) + attributes + "/>\n";
}

std::string text(PlotPoint at, std::string_view anchor, const std::string& escaped,
                 const std::string& attributes = "") {
  return "<text" + attribute("x", pixels(at.x)) + attribute("y", pixels(at.y)) +
         attribute("text-anchor", anchor) + attributes + ">" + escaped + "</text>\n";
}

double pixel_x(double position) { return left + position * (right - left); }

double pixel_y(double position) { return bottom - position * (bottom - top); }

PlotScale scale_of(const Plot& plot, const Axis& axis, double PlotPoint::*coordinate) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      values.push_back(point.*coordinate);
    }
  }
  return {values, axis.logarithmic};
}

std::string draw_axes(const Plot& plot, const PlotScale& x, const PlotScale& y) {
  std::string grid;
  std::string labels;
  for (const Tick& tick : x.ticks()) {
    grid += "M" + pixels({pixel_x(tick.position), top}) + "V" + pixels(bottom);
    labels += text({pixel_x(tick.position), bottom + 20}, "middle", tick.label);
  }
  for (const Tick& tick : y.ticks()) {
    grid += "M" + pixels({left, pixel_y(tick.position)}) + "H" + pixels(right);
    labels += text({left - 8, pixel_y(tick.position) + 4}, "end", tick.label);
  }
  const std::string frame = "M" + pixels({left, top}) + "H" + pixels(right) + "V" + pixels(bottom) +
                            "H" + pixels(left) + "Z";
  return path(grid, R"( stroke="#e4e4e4")") + path(frame, R"( stroke="#666" fill="none")") +
         labels +
         text({pixel_x(0.5), bottom + 44}, "middle", xml_text(plot.x.label, longest_label)) +
         text({-pixel_y(0.5), 24}, "middle", xml_text(plot.y.label, longest_label),
              attribute("transform", "rotate(-90)"));
}

std::string path_data(std::span<const PlotPoint> points) {
  std::string steps;
  bool joined = false;
  for (const PlotPoint& point : points) {
    const bool inside = std::isfinite(point.x) && std::isfinite(point.y);
    if (inside) {
      steps += (joined ? "L" : "M") + pixels(point);
    }
    joined = inside;
  }
  return steps;
}

std::string draw_line(std::span<const PlotPoint> points, std::string_view dash) {
  return path(path_data(points),
              R"( fill="none" stroke-width="2")" + attribute("stroke-dasharray", dash));
}

std::string draw_markers(std::span<const PlotPoint> points) {
  std::string svg;
  for (const PlotPoint& point : points) {
    if (std::isfinite(point.x) && std::isfinite(point.y)) {
      svg += "<circle" + attribute("cx", pixels(point.x)) + attribute("cy", pixels(point.y)) +
             " r=\"3\"/>\n";
    }
  }
  return svg;
}

std::string draw_overflows(std::span<const PlotPoint> points) {
  std::string svg;
  for (const PlotPoint& point : points) {
    if (std::isfinite(point.x) && std::isinf(point.y)) {
      svg += path(point.y < 0 ? "M" + pixels({point.x, top}) + "l5 9h-10z"
                              : "M" + pixels({point.x, bottom}) + "l5 -9h-10z",
                  R"( fill="none" stroke-width="1.5")");
    }
  }
  return svg;
}

/// `points` are in pixels.
std::string draw_series(Mark mark, std::span<const PlotPoint> points, std::size_t index) {
  const std::string_view colour = colours[index % colours.size()];
  const std::string_view dash = dashes[index / colours.size() % dashes.size()];
  std::string svg = "<g" + attribute("stroke", colour) + attribute("fill", colour) + ">\n";
  switch (mark) {
    case Mark::line:
      svg += draw_line(points, dash);
      break;
    case Mark::markers:
      svg += draw_markers(points);
      break;
    case Mark::line_with_markers:
      svg += draw_line(points, dash) + draw_markers(points);
      break;
    case Mark::area:
      svg += path(path_data(points), R"( stroke="none" fill-opacity="0.3")");
      break;
  }
  return svg + draw_overflows(points) + "</g>\n";
}

std::vector<PlotPoint> legend_sample(Mark mark, double y) {
  const double end = legend_left + 22;
  if (mark == Mark::area) {
    return {{legend_left, y - 6}, {end, y - 6}, {end, y + 6}, {legend_left, y + 6}};
  }
  return {{legend_left, y}, {end, y}};
}

}  // namespace

std::string render_svg(const Plot& plot) {
  const PlotScale x = scale_of(plot, plot.x, &PlotPoint::x);
  const PlotScale y = scale_of(plot, plot.y, &PlotPoint::y);
  std::string body = text({least_width / 2, 28}, "middle", xml_text(plot.title, longest_title),
                          attribute("font-size", "14")) +
                     draw_axes(plot, x, y);
  double legend_y = top + 10;
  double width = least_width;
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const Series& series = plot.series[i];
    std::vector<PlotPoint> points;
    points.reserve(series.points.size());
    for (const PlotPoint& point : series.points) {
      points.push_back({pixel_x(x.position(point.x)), pixel_y(y.position(point.y))});
    }
    body += draw_series(series.mark, points, i);
    if (!series.name.empty()) {
      body += draw_series(series.mark, legend_sample(series.mark, legend_y), i) +
              text({legend_left + 32, legend_y + 4}, "start", xml_text(series.name, longest_name));
      legend_y += legend_step;
      // Few characters of this font are wider than 8 pixels for each of their bytes.
      const auto bytes = static_cast<double>(std::min(series.name.size(), 3 * longest_name));
      width = std::max(width, legend_left + 40 + 8 * bytes);
    }
  }
  const double height = std::max(least_height, legend_y);
  return R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="13")" +
         attribute("width", pixels(width)) + attribute("height", pixels(height)) +
         attribute("viewBox", "0 0 " + pixels({width, height})) + ">\n" +
         "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n" + body + "</svg>\n";
}

}  // namespace relent::detail::inline plot
