#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "relent/any_distribution.hpp"
#include "relent/continuous.hpp"

namespace relent::test {
namespace {

/// The density 2x on [0, 1], with the required hooks alone.
class BareRamp : public DistributionContinuous1D {
 public:
  void draw(RandomStream& stream, Points& out) const override {
    stream.uniform(out.values());
    for (double& x : out.values()) {
      x = std::sqrt(x);
    }
  }
  void log_density(const Points& points, std::span<double> out) const override {
    for (Index i = 0; i < points.size(); ++i) {
      const double x = points.values()[i];
      out[i] = x >= 0 && x <= 1 ? std::log(2 * x) : -HUGE_VAL;
    }
  }
};

/// The same with every optional hook, which are right inside the support.
class FullRamp final : public BareRamp {
 public:
  bool cumulative(const Points& points, std::span<double> out) const override {
    return apply(points.values(), out, [](double x) { return x * x; });
  }
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    return apply(probabilities, out.values(), [](double p) { return std::sqrt(p); });
  }
  bool log_density_slope(const Points& points, std::span<double> out) const override {
    return apply(points.values(), out, [](double x) { return 1 / x; });
  }
  std::optional<Interval> support_of(Index /*coordinate*/) const override { return Interval{0, 1}; }
  std::optional<Moments> moments_of(Index /*coordinate*/) const override {
    return Moments{2.0 / 3, 1.0 / 18, -0.4 * std::sqrt(2), -0.6};
  }
  std::optional<double> known_entropy() const override { return 0.5 - std::log(2); }
  std::string spec() const override { return "ramp"; }

 private:
  static bool apply(std::span<const double> in, std::span<double> out, double (*f)(double)) {
    std::transform(in.begin(), in.end(), out.begin(), f);
    return true;
  }
};

/// Uniform on the triangle 0 <= y <= x <= 1.
class Triangle final : public DistributionND {
 public:
  Index dimension() const override { return 2; }
  void draw(RandomStream& stream, Points& out) const override {
    for (Index i = 0; i < out.size(); ++i) {
      out.values(0)[i] = std::sqrt(stream.uniform());
      out.values(1)[i] = out.values(0)[i] * stream.uniform();
    }
  }
  void log_density(const Points& points, std::span<double> out) const override {
    for (Index i = 0; i < points.size(); ++i) {
      const double x = points.values(0)[i];
      const double y = points.values(1)[i];
      out[i] = 0 <= y && y <= x && x <= 1 ? std::log(2) : -HUGE_VAL;
    }
  }
};

template <class Call>
void check_refusal(const Call& call, const std::string& cause) {
  std::string message = "nothing was refused";
  try {
    static_cast<void>(call());
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  CAPTURE(message);
  CHECK(message.find(cause) != std::string::npos);
}

/// Calls `body` with the distribution itself, and with an AnyDistribution that holds a copy.
template <class D, class Body>
void bare_and_held(const D& distribution, const Body& body) {
  body(distribution);
  body(AnyDistribution(distribution));
}

TEST_CASE("two hooks give draws and densities") {
  bare_and_held(BareRamp(), [](const Distribution& ramp) {
    constexpr Index n = 10'001;
    const std::vector<double> x = ramp.rvs(n, 7);
    REQUIRE(std::ssize(x) == n);
    CHECK(std::abs(std::accumulate(x.begin(), x.end(), 0.0) / n - 2.0 / 3) < 6 / std::sqrt(18 * n));
    CHECK(x == BareRamp().rvs(n, 7));
    CHECK(x != ramp.rvs(n, 8));
    CHECK(ramp.rvs(0, 7).empty());
    CHECK(ramp.log_pdf(x).back() == std::log(2 * x.back()));
    CHECK(ramp.pdf({-1, 0.5, 2}) == std::vector<double>{0, 1, 0});
    CHECK(ramp.space() == Space::continuous);
    CHECK(ramp.support() == Interval{-HUGE_VAL, HUGE_VAL});
  });
}

TEST_CASE("a method whose hook is absent says so") {
  bare_and_held(BareRamp(), [](const Distribution& ramp) {
    check_refusal([&] { return ramp.cdf(0.5); }, "has no cdf");
    check_refusal([&] { return ramp.icdf(0.5); }, "has no icdf");
    check_refusal([&] { return ramp.log_pdf_slope(0.5); }, "has no log_pdf_slope");
    check_refusal([&] { return ramp.moments(); }, "has no known moments");
    check_refusal([&] { return ramp.entropy(); }, "has no known entropy");
  });
}

TEST_CASE("each optional hook gives its method") {
  bare_and_held(FullRamp(), [](const Distribution& ramp) {
    CHECK(ramp.cdf(0.5) == 0.25);
    CHECK(ramp.icdf({0, 0.25, 1}) == std::vector<double>{0, 0.5, 1});
    CHECK(ramp.log_pdf_slope(0.25) == 4);
    CHECK(ramp.support() == Interval{0, 1});
    CHECK(ramp.moments().variance == 1.0 / 18);
    CHECK(ramp.entropy() == 0.5 - std::log(2));
    std::ostringstream printed;
    printed << ramp;
    CHECK(printed.str() == "ramp");
  });
}

TEST_CASE("bivariate points lie one after another") {
  bare_and_held(Triangle(), [](const Distribution& triangle) {
    CHECK(triangle.dimension() == 2);
    CHECK(triangle.log_pdf({0.5, 0.25, 0.25, 0.5}) == std::vector<double>{std::log(2), -HUGE_VAL});
    CHECK(triangle.log_pdf(triangle.rvs(1001, 3)) == std::vector<double>(1001, std::log(2)));
  });
}

TEST_CASE("bad arguments are refused before they reach a hook") {
  check_refusal([] { return FullRamp().log_pdf(std::nan("")); }, "nan");
  check_refusal([] { return FullRamp().icdf(1.5); }, "1.5");
  check_refusal([] { return FullRamp().rvs(-3, 1); }, "-3");
  check_refusal([] { return Triangle().log_pdf({1, 2, 3}); }, "a point has 2 coordinates");
  check_refusal([] { return Triangle().icdf(0.5); }, "dimension 2");
  check_refusal([] { return Triangle().support(2); }, "coordinate");
}

TEST_CASE("one list holds users' classes and built-in ones") {
  std::vector<AnyDistribution> list{FullRamp(), Triangle(), Uniform(0, 4)};
  const AnyDistribution copy = list[0];
  list[0] = list[2];
  CHECK(copy.cdf(0.5) == 0.25);
  CHECK(list[0].cdf(0.5) == 0.125);
  CHECK(list[1].dimension() == 2);
}

}  // namespace
}  // namespace relent::test
