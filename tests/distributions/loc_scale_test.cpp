#include "distributions/model/loc_scale.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "math/constants.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

using namespace detail;
using Form = Column::Form;

LocScale frame_of(double loc, double scale) { return {"test", loc, scale}; }

/// A number that has been through a logarithm near 700 keeps about this much.
constexpr double through_log = 1e-12;

/// Measures the double `x` in every form of column, and hands each result to `check`.
template <class Check>
void measure_in_each_form(const LocScale& frame, double x, const Check& check) {
  for_each_target([&] {
    PointBuffer buffer(1);
    Points points = buffer.first(1);
    for (const Form form : {Form::plain, Form::anchored, Form::anchored_with_log}) {
      CAPTURE(form);
      points.values()[0] = x;
      widen(points.detail_columns()[0], 1, form);
      StandardPoint standard;
      frame.measure(points.detail_columns()[0], 1, &standard.z, &standard.log_z);
      check(standard);
    }
  });
}

TEST_CASE("a placed batch measures as it was, in the cheapest form that keeps its digits") {
  struct Case {
    double loc;
    double scale;
    bool from_edge;
    Form form;
  };
  for_each_target([] {
    constexpr std::array z{0.5, 1.0, 3.25, 7.1, 0.9, 2.0, 30.0, 1.7, 1e5, 0.6, 11.0};
    constexpr Index n = z.size();
    for (const Case& c :
         {Case{1, 3, false, Form::plain}, Case{0, 1e-9, true, Form::plain},
          Case{1, 3, true, Form::anchored}, Case{1e30, 0.1, false, Form::anchored},
          Case{-1.7e308, 1, false, Form::anchored}, Case{0, 1e-320, false, Form::anchored_with_log},
          Case{-1e308, 1e308, true, Form::anchored_with_log}}) {
      INFO("loc ", c.loc, ", scale ", c.scale);
      const LocScale frame = frame_of(c.loc, c.scale);
      PointBuffer buffer(1);
      Column& column = buffer.first(n).detail_columns()[0];
      c.from_edge ? frame.place_from_edge(n, z.data(), column) : frame.place(n, z.data(), column);
      CHECK(column.form == c.form);
      std::array<double, n> measured{};
      std::array<double, n> logs{};
      frame.measure(column, n, measured.data(), logs.data());
      const double tolerance = c.form == Form::anchored_with_log ? through_log : 4 * epsilon;
      for (Index i = 0; i < n; ++i) {
        CHECK(measured[i] == near(z[i], tolerance));
        CHECK(std::abs(logs[i] - std::log(z[i])) <= 4 * tolerance);
        const double x = std::fma(z[i], c.scale, c.loc);
        CHECK((column.x[i] == x || column.x[i] == near(x, 4 * epsilon)));
      }
    }
  });
}

TEST_CASE("a point keeps its side and its logarithm when z underflows or overflows") {
  for_each_target([] {
    const LocScale frame = frame_of(5, 2);
    for (const StandardPoint& placed :
         {StandardPoint{0.0, -5000}, StandardPoint{-0.0, -5000}, StandardPoint{infinity, 5000},
          StandardPoint{-infinity, 5000}}) {
      const StandardPoint measured = frame.measure(frame.place(placed));
      CHECK(measured.z == placed.z);
      CHECK(std::signbit(measured.z) == std::signbit(placed.z));
      CHECK(measured.log_z == near(placed.log_z, 4 * epsilon));
    }
  });
}

TEST_CASE("another frame recovers a z whose offset has left the doubles") {
  for_each_target([] {
    const Point tiny = frame_of(1, 1e-200).place(-1e-200);
    CHECK(frame_of(1, 1e-300).measure(tiny).z == near(-1e-100, through_log));
    const Point huge = frame_of(-1e308, 1e308).place(2.5);
    CHECK(huge.x() == near(1.5e308, through_log));
    CHECK(frame_of(1e308, 1e308).measure(huge).z == near(0.5, through_log));
    CHECK(frame_of(0, 1e308).measure(frame_of(1e308, 1e308).place(1.5)).z ==
          near(2.5, 4 * epsilon));
  });
}

TEST_CASE("the origin is +0 whatever the signs of the zeros and of the unit") {
  for (const LocScale& frame : {frame_of(0.0, 2), frame_of(-0.0, 2), frame_of(-2, 2).at(1, -1)}) {
    for (const double zero : {0.0, -0.0}) {
      measure_in_each_form(frame, zero, [](const StandardPoint& at) {
        CHECK(at.z == 0);
        CHECK(!std::signbit(at.z));
        CHECK(at.log_z == -infinity);
      });
    }
  }
}

TEST_CASE("a double is measured where z or the distance leaves the doubles") {
  const double log_ten = std::log(10);
  measure_in_each_form(frame_of(0, 1e200), -1e-200, [=](const StandardPoint& at) {
    CHECK((at.z == 0 && std::signbit(at.z)));
    CHECK(at.log_z == near(-400 * log_ten, 4 * epsilon));
  });
  measure_in_each_form(frame_of(-1e308, 1e308), 1e308,
                       [](const StandardPoint& at) { CHECK(at.z == 2); });
  measure_in_each_form(frame_of(-1e308, 2e-8), 1e308, [=](const StandardPoint& at) {
    CHECK(at.z == infinity);
    CHECK(at.log_z == near(316 * log_ten, 4 * epsilon));
  });
  measure_in_each_form(frame_of(1e308, 1), -infinity, [](const StandardPoint& at) {
    CHECK(at.z == -infinity);
    CHECK(at.log_z == infinity);
  });
}

TEST_CASE("an upper edge measures down from where it truly is") {
  constexpr double scale = 1.25 * epsilon;
  const LocScale rounded_down = frame_of(1, scale).at(1, -1);
  REQUIRE(rounded_down.origin() == 1 + epsilon);
  measure_in_each_form(rounded_down, 1,
                       [](const StandardPoint& at) { CHECK(at.z == near(1, 4 * epsilon)); });
  measure_in_each_form(rounded_down, 1 + epsilon, [](const StandardPoint& at) {
    CHECK(at.z == near(0.2, 4 * epsilon));
    CHECK(at.log_z == near(std::log(0.2), 4 * epsilon));
  });
  measure_in_each_form(rounded_down, 1 + 2 * epsilon,
                       [](const StandardPoint& at) { CHECK(at.z == near(-0.6, 4 * epsilon)); });
  CHECK(rounded_down.measure(rounded_down.place(1e-30)).z == near(1e-30, 4 * epsilon));
}

TEST_CASE("the two edges agree on a point that is anchored at the rounded one") {
  const LocScale lower = frame_of(1, 1.25 * epsilon);
  const LocScale upper = lower.at(1, -1);
  CHECK(lower.measure(upper.with_origin_error(upper.place(0.25))).z == near(0.75, 4 * epsilon));
  CHECK(lower.measure(upper.with_origin_error(exactly(1 + epsilon))).z == near(0.8, 4 * epsilon));
}

TEST_CASE("an upper edge that rounds outwards still counts as inside") {
  const LocScale rounded_up = frame_of(1, 1.75 * epsilon).at(1, -1);
  measure_in_each_form(rounded_up, 1 + 2 * epsilon,
                       [](const StandardPoint& at) { CHECK((at.z == 0 && !std::signbit(at.z))); });
}

}  // namespace
}  // namespace relent::test
