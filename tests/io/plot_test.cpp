#include "plot/plot.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>

#include "math/constants.hpp"
#include "plot/plot_scale.hpp"
#include "plot/xml_text.hpp"

namespace relent::detail {
namespace {

std::string tick_labels(const std::vector<double>& values, bool logarithmic) {
  std::string labels;
  for (const Tick& tick : PlotScale(values, logarithmic).ticks()) {
    labels += tick.label + " ";
  }
  return labels;
}

int count_of(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

TEST_CASE("ticks are round numbers") {
  CHECK(tick_labels({-0.3, 0.3}, false) == "-0.3 -0.2 -0.1 0 0.1 0.2 0.3 ");
  CHECK(tick_labels({0.008, 0, infinity, 12}, true) == "10⁻² 10⁻¹ 10⁰ 10¹ ");
  CHECK(tick_labels({64}, true) == "10¹ 10² ");
}

TEST_CASE("an axis holds any finite values, with a few ticks") {
  const std::vector<std::vector<double>> cases{
      {}, {1}, {5e-324, 1.7e308}, {5e-324, 1e-323}, {1, 1 + 3e-16}, {1.7e308}, {-1.7e308, 1.7e308}};
  for (const bool logarithmic : {false, true}) {
    for (const std::vector<double>& values : cases) {
      const PlotScale scale(values, logarithmic);
      CHECK(scale.ticks().size() >= 2);
      CHECK(scale.ticks().size() <= 10);
      for (const double value : values) {
        const double position = scale.position(value);
        CHECK((logarithmic && value < 0 ? position == -infinity : position >= 0 && position <= 1));
      }
    }
  }
}

TEST_CASE("a long name widens the page, and an exact method does not flatten the others") {
  const std::string name(60, 'w');
  const std::string svg = render_svg({.series = {{.name = name}}});
  CHECK(count_of(svg, name) == 1);
  CHECK(count_of(svg, "width=\"800\"") == 0);
  const auto plotted = [](double exact_error) {
    Study study = relent::study(
        Divergence::kl(), Normal(), Laplace(),
        {.methods = {Method::mc, Method::cv}, .repeats = 4, .n_samples = 256, .seed = 1});
    for (StudyRow& row : study.rows) {
      row.rmse = row.method == "cv" ? exact_error : row.rmse;
    }
    return to_svg(study);
  };
  CHECK(plotted(1e-16) == plotted(0));
}

TEST_CASE("text stays text") {
  CHECK(xml_text("<b>&é😀", 9) == "&lt;b&gt;&amp;é😀");
  CHECK(xml_text("ééé", 2) == "éé…");
  CHECK(xml_text("\x01 \xC3", 9) == "\uFFFD \uFFFD");
  CHECK(xml_text("\xC0\xBC", 9) == "\uFFFD\uFFFD");
  CHECK(xml_text("\xED\xA0\x80", 9) == "\uFFFD\uFFFD\uFFFD");
  const std::string svg = render_svg(
      {.title = "<a>", .x = {.label = "<a>"}, .y = {.label = "<a>"}, .series = {{.name = "<a>"}}});
  CHECK(count_of(svg, "&lt;a&gt;") == 4);
}

TEST_CASE("points that an axis cannot hold break the line, and are marked at its edges") {
  const std::string svg = render_svg(
      {.y = {.logarithmic = true},
       .series = {{.points = {{1, 1}, {2, 2}, {3, 0}, {4, 3}, {5, infinity}, {6, std::nan("")}}}}});
  CHECK(count_of(svg, "<circle") == 3);
  CHECK(count_of(svg, "L") == 1);
  CHECK(count_of(svg, "l5 9h") == 1);
  CHECK(count_of(svg, "l5 -9h") == 1);
  CHECK(count_of(svg, "inf") + count_of(svg, "nan") == 0);
}

}  // namespace
}  // namespace relent::detail
