#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "plot/plot.hpp"
#include "relent/nn/prediction.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

/// The pairs (input, output), sorted by input.
std::vector<PlotPoint> points_of(const Tensor& inputs, const Tensor& outputs) {
  if (inputs.ndim() == 0 || inputs.size() != inputs.shape()[0] || outputs.size() != inputs.size()) {
    refuse("to_svg: each example needs one input and one output, but their shapes are " +
           format_shape(inputs.shape()) + " and " + format_shape(outputs.shape()));
  }
  const std::vector<double> x = inputs.values();
  const std::vector<double> y = outputs.values();
  std::vector<PlotPoint> points;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isfinite(x[i])) {
      points.push_back({x[i], y[i]});
    }
  }
  std::ranges::stable_sort(points, {}, &PlotPoint::x);
  return points;
}

}  // namespace

std::string to_svg(const Prediction& prediction, const Tensor& inputs, const Dataset& data) {
  const std::vector<PlotPoint> mean = points_of(inputs, prediction.mean());
  const auto [lower, upper] = prediction.interval();
  std::vector<PlotPoint> outline = points_of(inputs, lower);
  const std::vector<PlotPoint> top = points_of(inputs, upper);
  outline.insert(outline.end(), top.rbegin(), top.rend());

  Plot plot{.title = "Prediction", .x = {.label = "input"}, .y = {.label = "output"}};
  plot.series.push_back({"95% interval", Mark::area, outline});
  if (data.inputs.defined() || data.targets.defined()) {
    plot.series.push_back({"data", Mark::markers, points_of(data.inputs, data.targets)});
  }
  plot.series.push_back({"mean", Mark::line, mean});
  return render_svg(plot);
}

}  // namespace relent::nn
