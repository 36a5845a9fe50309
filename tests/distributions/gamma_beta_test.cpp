// The gamma, beta and lognormal families at their extremes. Right values are mpmath's.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "distributions/kernels/gamma_sampler.hpp"
#include "distributions/model/model.hpp"
#include "math/batch.hpp"
#include "math/constants.hpp"
#include "relent/continuous.hpp"
#include "support/targets.hpp"

namespace relent::detail {
namespace {

doctest::Approx to_twelve_digits(double value) {
  return doctest::Approx(value).epsilon(1e-12).scale(0);
}

TEST_CASE("densities, slopes and entropies keep their digits at huge and tiny shapes") {
  struct Row {
    AnyDistribution distribution;
    double x, log_pdf, slope, entropy;
  };
  const std::vector<Row> rows{
      {Gamma(1e15, 0, 0.1), 1.00000006e14, -17.685741622335302, -5.9999997344489005e-7,
       16.385741637665969},
      {Gamma(50.0, 0, 1.0), 1e-30, -3529.365830647592, 4.8999999999999996e+31, 3.3682499483781684},
      {Beta(1e15, 2.1e15, 0, 0.7), 0.22580646, 17.01498893137165, -2.4281826778843702e+8,
       -17.533259103061365},
      {Beta(2.5, 1e15, 0, 1.0), 3e-15, 32.902011957439931, -5.0000000000000197e+14,
       -32.808828485405634},
      {Beta(1e12, 40.0, 0, 1.0), 0.99999999995, 23.568157156418571, 2.2000006458648404e+11,
       -24.376028442703471},
      {Beta(1e-07, 1e-05, 0, 3.0), 2.5, -15.252595180282791, 1.59998004, -9.9019619713781457e+6},
      {Lognormal(1e-12, 0, 3.3), 3.300000000005, 24.370317867372936, -4.5913686076159707e+11,
       -25.018160114251441}};
  test::for_each_target([&] {
    for (const Row& row : rows) {
      CAPTURE(row.distribution);
      CHECK(row.distribution.log_pdf(row.x) == to_twelve_digits(row.log_pdf));
      CHECK(row.distribution.log_pdf_slope(row.x) == to_twelve_digits(row.slope));
      CHECK(row.distribution.entropy() == to_twelve_digits(row.entropy));
    }
  });
}

TEST_CASE("the density is right where x / scale underflows") {
  CHECK(Gamma(1e-9, 0, 1e200).log_pdf(1e-200) == to_twelve_digits(439.7937518414059));
}

TEST_CASE("the density on an edge is its limit") {
  CHECK(Gamma(1, 3, 2).log_pdf(3) == to_twelve_digits(-log_two));
  CHECK(Gamma(1).log_pdf_slope(0) == -1);
  CHECK(Gamma(0.5).log_pdf(0) == infinity);
  CHECK(Gamma(1.5).log_pdf(0) == -infinity);
  CHECK(Gamma(100).log_pdf(0) == -infinity);
  CHECK(Beta(1, 4).log_pdf(0) == to_twelve_digits(std::log(4)));
  CHECK(Beta(400, 1).log_pdf(1) == to_twelve_digits(std::log(400)));
  CHECK(Beta(2, 0.5).log_pdf(1) == infinity);
  CHECK(Beta(50, 60).log_pdf(1) == -infinity);
  CHECK(Lognormal(2).log_pdf(0) == -infinity);
  CHECK(Lognormal(1e-6, 0.3).icdf(0) == 0.3);
}

void check_never_nan(const AnyDistribution& distribution) {
  CAPTURE(distribution);
  const std::vector<double> x{-infinity, -1,  0,     5e-324,         1e-200,  0.5,
                              1,         1e5, 1e200, largest_double, infinity};
  const auto has_nan = [](const std::vector<double>& values) {
    return std::any_of(values.begin(), values.end(), [](double v) { return std::isnan(v); });
  };
  const std::vector<double> log_pdf = distribution.log_pdf(x);
  const std::vector<double> cdf = distribution.cdf(x);
  const Moments moments = distribution.moments();
  CHECK_FALSE(has_nan(log_pdf));
  CHECK_FALSE(has_nan(cdf));
  CHECK_FALSE(has_nan(distribution.log_pdf_slope(x)));
  CHECK_FALSE(has_nan(distribution.icdf(std::vector<double>{0, 5e-324, 0.3, 0.5, 1 - 1e-16, 1})));
  CHECK_FALSE(has_nan(distribution.rvs(100, 1)));
  CHECK_FALSE(has_nan({moments.mean, moments.variance, moments.skewness, moments.excess_kurtosis,
                       distribution.entropy()}));
  CHECK(log_pdf.front() == -infinity);
  CHECK(log_pdf.back() == -infinity);
  CHECK(cdf.front() == 0);
  CHECK(cdf.back() == 1);
}

TEST_CASE("no shape or scale gives NaN") {
  const std::vector<double> shapes{5e-324, 1e-300, 1e-3, 1, 2, 50, 1e15, 1e200, 8e307};
  for (const double scale : {1e-310, 1.0, 1e300}) {
    for (const double a : shapes) {
      check_never_nan(Gamma(a, 0, scale));
      check_never_nan(Lognormal(a, 0, scale));
      for (const double b : shapes) {
        check_never_nan(Beta(a, b, 0, scale));
      }
    }
  }
}

TEST_CASE("draws that underflow or round onto an edge keep their law") {
  const std::vector<AnyDistribution> distributions{
      Gamma(1e-9),       Gamma(0.002, 5),    Gamma(1),
      Gamma(1e15, 0, 3), Beta(0.002, 0.002), Beta(0.05, 0.05, -1, 0.3),
      Beta(2, 5),        Beta(1e15, 3),      Lognormal(1e-18, 0, 7),
      Lognormal(900)};
  constexpr Index batches = 40;
  constexpr double total = batches * batch_size;
  for (const AnyDistribution& distribution : distributions) {
    CAPTURE(distribution);
    const Model& model = Access::model(distribution);
    RandomStream stream(11);
    PointBuffer buffer(1);
    std::vector<double> levels;
    bool finite = true;
    for (Index batch = 0; batch < batches; ++batch) {
      Points points = buffer.first(batch_size);
      Batch log_density;
      model.draw(stream, points);
      model.log_density(points, log_density.first(batch_size));
      for (Index i = 0; i < batch_size; ++i) {
        finite = finite && std::isfinite(log_density[i]);
        levels.push_back(
            model.tail_probability(point_at(points.detail_columns()[0], i), Tail::lower));
      }
    }
    CHECK(finite);
    std::sort(levels.begin(), levels.end());
    double gap = 0;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      gap = std::max(gap, std::abs(levels[i] - static_cast<double>(i) / total));
    }
    // Kolmogorov's statistic passes 3 once in 3e7 seeds.
    CHECK(gap * std::sqrt(total) < 3);
  }
}

TEST_CASE("the gamma sampler rejects just what it should") {
  // A shape of 1 has the most rejections, and they shape its tails. 19 is an awkward count.
  constexpr Index rounds = 8000;
  for (const Index n : {Index{19}, batch_size}) {
    RandomStream stream(5);
    const std::vector<double> cuts{1e-3, 0.01, 0.05, 0.3, 1, 3, 6};
    std::vector<double> below(cuts.size());
    for (Index round = 0; round < rounds; ++round) {
      Batch z;
      draw_standard_gamma(1, stream, n, z, nullptr);
      for (std::size_t k = 0; k < cuts.size(); ++k) {
        for (const double draw : z.first(n)) {
          below[k] += draw < cuts[k] ? 1 : 0;
        }
      }
    }
    for (std::size_t k = 0; k < cuts.size(); ++k) {
      CAPTURE(cuts[k]);
      const double expected = -std::expm1(-cuts[k]) * static_cast<double>(rounds * n);
      CHECK(std::abs(below[k] - expected) < 5.5 * std::sqrt(expected * std::exp(-cuts[k])));
    }
  }
}

TEST_CASE("draws do not depend on the width of the vectors") {
  for (const AnyDistribution& distribution :
       std::vector<AnyDistribution>{Gamma(0.4), Gamma(2.5), Beta(2, 5), Beta(3, 0.7)}) {
    const std::vector<double> expected = distribution.rvs(1500, 3);
    test::for_each_target([&] {
      const std::vector<double> draws = distribution.rvs(1500, 3);
      // Not every instruction set fuses multiplications.
      CHECK(std::equal(draws.begin(), draws.end(), expected.begin(),
                       [](double x, double y) { return std::abs(x - y) <= 1e-11 * y; }));
    });
  }
}

TEST_CASE("a small scale brings a lognormal's moments back into range") {
  const Moments moments = Lognormal(30, 0, 0x1p-1000).moments();
  CHECK(moments.mean == to_twelve_digits(std::exp(450.0) * 0x1p-1000));
  CHECK(std::log(moments.variance) == to_twelve_digits(1800 - 2000 * log_two));
}

TEST_CASE("bad shapes are refused by name") {
  CHECK_THROWS_WITH_AS(Gamma(-1), doctest::Contains("gamma: a must"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(Beta(1, 0), doctest::Contains("beta: b must"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(Beta(1e308, 1e308), doctest::Contains("a + b"), std::invalid_argument);
  CHECK_THROWS_WITH_AS(Lognormal(not_a_number, 0), doctest::Contains("lognormal: s must"),
                       std::invalid_argument);
}

}  // namespace
}  // namespace relent::detail
