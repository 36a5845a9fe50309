#pragma once

#include <string>
#include <vector>

namespace relent::detail::inline plot {

struct Axis {
  std::string label{};
  bool logarithmic = false;
};

/// How a series is drawn. The points of an `area` are the vertices of a filled polygon.
enum class Mark { line, markers, line_with_markers, area };

struct PlotPoint {
  double x = 0;
  double y = 0;
};

struct Series {
  std::string name{};  ///< The label in the legend, which leaves out a series with none.
  Mark mark = Mark::line_with_markers;
  std::vector<PlotPoint> points{};
};

struct Plot {
  std::string title{};
  Axis x{};
  Axis y{};
  std::vector<Series> series{};
};

/// Draws the plot as an SVG document, with axes that fit the points. Text is escaped, and cut if
/// long. A y that the axis cannot hold (infinite, or not positive on a logarithmic one) breaks the
/// line and is a hollow triangle at that edge. Such an x, or a nan, only breaks the line.
std::string render_svg(const Plot& plot);

}  // namespace relent::detail::inline plot
