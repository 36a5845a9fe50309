#include <doctest/doctest.h>

#include "plot/plot_range.hpp"
#include "relent/plot.hpp"
#include "relent/spec.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

bool has(const std::string& svg, const char* part) { return svg.find(part) != std::string::npos; }

std::string plot_of(const char* spec) { return to_svg({{"p", parse_side(spec)}}); }

Interval range_of(const char* spec) {
  std::vector<double> quantiles;
  for (int i = 1; i < 200; ++i) {
    quantiles.push_back(parse_distribution(spec).icdf(i / 200.0));
  }
  return detail::visible_range(quantiles);
}

TEST_CASE("the range drops a heavy tail and keeps a distant mode") {
  CHECK(range_of("student_t(0.5)").upper < 50);
  CHECK(range_of("student_t(0.5)").lower < -5);
  CHECK(range_of("mixture([0.9, 0.1], [normal, normal(100)])").upper > 101);
}

TEST_CASE("the axes suit the sides") {
  CHECK(has(plot_of("lognormal(4)"), ">density per decade<"));
  CHECK(has(plot_of("exponential"), ">density<"));
  CHECK(has(plot_of("poisson(3)"), ">probability<"));
  CHECK(has(plot_of("poisson(3)"), "<circle"));
  const char* const triangle = "l5 9h-10z";
  CHECK(has(plot_of("beta(0.5, 0.5)"), triangle));
  CHECK(!has(plot_of("exponential"), triangle));
}

TEST_CASE("a histogram has the heights of the data, and counts what it leaves out") {
  // The axis runs from -0.0375 to 0.7875 over 352 pixels, so 0.75 is at 64 and 0.25 at 277.3.
  const std::string svg = to_svg({{"data", Sample({0, 0, 0, 1})}});
  CHECK(has(svg, " 64L"));
  CHECK(has(svg, " 277.3L"));
  std::vector<double> values = parse_distribution("normal").rvs(500, 1);
  values.push_back(-1e9);
  CHECK(has(to_svg({{"data", Sample(values)}}), "out of range"));
}

TEST_CASE("extreme sides give finite pictures") {
  std::vector<Side> sides{Sample({7}), Sample({0.5, 0.5}), Sample({-1.7e308, 0.5, 1.7e308}),
                          Sample({1e-320, 3e-320}), Sample({1e300, 1e300})};
  for (const char* const spec : {"pareto(0.001)", "gamma(1e-5)", "normal(1e300, 1e-300)",
                                 "cauchy(0, 1e307)", "binomial(0, 0.5)", "poisson(1e15)"}) {
    sides.push_back(parse_side(spec));
  }
  for (const Side& side : sides) {
    for (const Side& other : {side, sides[0], parse_side("lognormal(5)")}) {
      const std::string svg = to_svg({{"p", side}, {"q", other}});
      CHECK(!has(svg, "nan"));
      CHECK(!has(svg, "inf"));
    }
  }
}

TEST_CASE("sides that cannot be drawn") {
  CHECK_REFUSES(plot_of("[normal]"), "'p' is a list");
  CHECK_REFUSES(plot_of("dirichlet([1, 2, 3])"), "one dimension, but 'p' has 3");
  CHECK_REFUSES(to_svg({{"p", parse_side("normal")}}, {.range_of_samples = true}), "a sample");
}

}  // namespace
}  // namespace relent::test
