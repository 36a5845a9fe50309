// Families at the ends of the doubles. Right values are from mpmath; those that must pass through
// a logarithm near 700 are held to 1e-12.
#include <doctest/doctest.h>

#include <cmath>
#include <stdexcept>
#include <vector>

#include "distributions/model/point.hpp"
#include "relent/continuous.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

TEST_CASE("values are right where z, its square or its distance overflows") {
  for_each_target([] {
    CHECK(Cauchy().log_pdf(1e200) == near(-922.1787670834676, 1e-15));
    CHECK(Cauchy(0, 1e-200).log_pdf(-1e200) == near(-1382.695785682277, 1e-15));
    CHECK(Cauchy(-1e308, 0.5).log_pdf(1e308) == near(-1421.6165887118614, 1e-15));
    CHECK(Cauchy().log_pdf_slope(1e200) == near(-2e-200, 1e-15));
    CHECK(Cauchy(0, 1e-200).log_pdf_slope(-1e200) == near(2e-200, 1e-12));
    CHECK(Cauchy().cdf(-1e300) == near(3.1830988618379065e-301, 1e-15));
    CHECK(Cauchy(0, 0.25).cdf(-1e308) == near(7.95774715459477e-310, 1e-12));
    CHECK(Cauchy().icdf(1e-300) == near(-3.1830988618379066e+299, 1e-15));
    CHECK(Cauchy(0, 1e-100).icdf(0x1p-1074) == near(-6.442663821359282e+222, 1e-12));
    CHECK(Logistic().log_pdf(-1e300) == near(-1e+300, 1e-15));
    CHECK(Logistic().cdf(-700) == near(9.85967654375977e-305, 1e-15));
    CHECK(Logistic().icdf(0x1p-1074) == near(-744.4400719213812, 1e-15));
    CHECK(Laplace().icdf(1e-300) == near(-690.0823807176538, 1e-15));
    CHECK(Laplace(-1e308, 1e308).log_pdf(1e308) == near(-711.889355822726, 1e-15));
    CHECK(Normal(-1e308, 1e308).icdf(0.99) == near(1.3263478740408408e+308, 1e-15));
  });
}

TEST_CASE("values near 0 keep their digits") {
  for_each_target([] {
    CHECK(Cauchy().icdf(0.5 - 0x1p-40) == near(-2.857261873568671e-12, 1e-15));
    CHECK(Laplace().icdf(0.5 - 0x1p-40) == near(-1.818989403547511e-12, 1e-15));
    CHECK(Logistic().icdf(0.5 - 0x1p-40) == near(-3.637978807091713e-12, 1e-15));
    CHECK(Logistic().log_pdf_slope(1e-200) == near(-5e-201, 1e-15));
    CHECK(Exponential().icdf(1e-300) == near(1e-300, 1e-15));
    CHECK(Exponential().cdf(1e-300) == near(1e-300, 1e-15));
    CHECK(Uniform(-3, 3).icdf(1 - 1e-9) == near(-2.9999999151542056e-09, 1e-15));
  });
}

TEST_CASE("edges count as inside") {
  CHECK(Uniform(0.1, 0.2).log_pdf(0.1) == -std::log(0.2));
  CHECK(Uniform(0.1, 0.2).log_pdf(0.1 + 0.2) == -std::log(0.2));
  CHECK(Exponential(3).log_pdf(3) == 0);
  CHECK(Exponential().log_pdf(-0.0) == 0);
}

TEST_CASE("a uniform tells the side of points that round onto its edge") {
  const AnyDistribution narrow = Normal(1, 1e-30);
  detail::PointBuffer buffer(1);
  Points points = buffer.first(2);
  REQUIRE(narrow.quantile(Values{0.1, 0.9}, points));
  std::vector<double> log_density(2);
  Uniform(1, 1).log_density(points, log_density);
  CHECK(log_density == std::vector<double>{-HUGE_VAL, 0});
  Uniform(0, 1).log_density(points, log_density);
  CHECK(log_density == std::vector<double>{0, -HUGE_VAL});
}

TEST_CASE("a uniform's edges must be two finite doubles") {
  CHECK_THROWS_AS(Uniform(1e308, 1e308), std::invalid_argument);
  CHECK_THROWS_AS(Uniform(1, 1e-20), std::invalid_argument);
}

}  // namespace
}  // namespace relent::test
