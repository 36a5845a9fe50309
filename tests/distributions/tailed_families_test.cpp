// Student's t, the inverse Gaussian, the generalized extreme value distribution and the truncated
// normal. Right values are from mpmath.
#include <doctest/doctest.h>

#include <vector>

#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/model/model.hpp"
#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "relent/continuous.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {

using detail::Access;
using detail::Arguments;
using detail::infinity;
using detail::not_a_number;

std::vector<Arguments> generalized_extreme_arguments(RandomStream& stream) {
  std::vector<Arguments> shapes{{0.2}, {0.0}, {1.0}, {-0.2}};
  for (int i = 0; i < 4; ++i) {
    shapes.push_back({log_uniform(0.01, 20, stream)});
    shapes.push_back({-log_uniform(0.01, 20, stream)});
    shapes.push_back({(stream.uniform() - 0.5) * log_uniform(1e-20, 0.1, stream)});
  }
  return with_placements(shapes, stream);
}

std::vector<Arguments> truncated_normal_arguments(RandomStream& stream) {
  const auto size = [&](double least, double most) { return log_uniform(least, most, stream); };
  const double start = size(0.1, 40);
  return with_placements({{-1.0, 2.0},
                          {30.0, infinity},
                          {-infinity, -size(1, 1e6)},
                          {start, start + size(1e-10, 1e-3)},
                          {-size(0.1, 10), size(0.1, 10)},
                          {-start - size(0.1, 10), -start},
                          {-size(1e-3, 1), infinity},
                          {-infinity, size(0.1, 30)},
                          {-size(1e-12, 0.2), size(1e-12, 0.2)},
                          {-infinity, infinity},
                          {-size(10, 1e3), size(10, 1e3)},
                          {0.0, infinity},
                          {start, infinity}},
                         stream);
}

namespace {

double kl(const AnyDistribution& p, const AnyDistribution& q) {
  return detail::closed_form_kl(Access::model(p), Access::model(q)).value_or(not_a_number);
}

double affinity(const AnyDistribution& p, const AnyDistribution& q, double alpha) {
  return detail::closed_form_log_affinity(Access::model(p), Access::model(q), alpha)
      .value_or(not_a_number);
}

TEST_CASE("tailed families are right at extreme shapes and points") {
  for_each_target([] {
    CHECK(StudentT(1e15).log_pdf(30) == near(-450.91893853300263, 1e-12));
    CHECK(StudentT(0.01).log_pdf(1e300) == near(-703.0115170412937, 1e-12));
    CHECK(StudentT(3, 0, 1e-200).log_pdf(1e200) == near(-3222.422794463951, 1e-12));
    CHECK(StudentT(0.01).cdf(-1e300) == near(0.00048526328575586997, 1e-12));
    CHECK(StudentT(1e300).cdf(-5) == near(2.866515718791939e-07, 1e-12));
    CHECK(StudentT(1).icdf(0.5 - 0x1p-40) == near(-2.857261873568671e-12, 1e-12));
    CHECK(InverseGauss(1e-12).log_pdf(1.000003e-12) == near(36.027602140305774, 1e-12));
    CHECK(InverseGauss(1e-12).cdf(0.999997e-12) == near(0.0013498803046762592, 1e-12));
    CHECK(InverseGauss(1e200).cdf(0.01) == near(1.523970604832107e-23, 1e-12));
    CHECK(GeneralizedExtreme(1e-300).log_pdf(-3) == near(-17.085536923187668, 1e-12));
    CHECK(GeneralizedExtreme(0.3).log_pdf(3.333333333333) == near(-69.84401045835614, 1e-12));
    CHECK(GeneralizedExtreme(-5).log_pdf(1e308) == near(-852.9667758655202, 1e-12));
    CHECK(GeneralizedExtreme(1).log_pdf(0.75) == near(-0.25, 1e-12));
    CHECK(TruncatedNormal(1e6, infinity).log_pdf(1000000.000002) ==
          near(11.815495328976533, 1e-12));
    CHECK(TruncatedNormal(5, 5.000000000001).log_pdf(5) == near(27.63093221930013, 1e-12));
    CHECK(TruncatedNormal(30, infinity).cdf(30.000000001) == near(3.003326170189776e-08, 1e-12));
    CHECK(TruncatedNormal(-10, infinity).moments().mean == near(7.694598626706419e-23, 1e-12));
    CHECK(TruncatedNormal(-infinity, infinity).cdf(-20) == near(2.7536241186062337e-89, 1e-12));
  });
}

TEST_CASE("closed forms of tailed families agree with their integrals") {
  CHECK(kl(InverseGauss(0.5, 0, 2), InverseGauss(1.5)) == near(0.15212914583552822, 1e-12));
  CHECK(kl(InverseGauss(0.5, 0, 2), InverseGauss(0.5, 0, 2 + 0x1p-29)) ==
        near(1.0842021715430785e-18, 1e-12));
  CHECK(affinity(InverseGauss(0.5, 0, 2), InverseGauss(1.5), 2) ==
        near(0.21118804584831966, 1e-12));
  CHECK(kl(GeneralizedExtreme(0), GeneralizedExtreme(0, 1, 3)) == near(0.6267218137604395, 1e-12));
  CHECK(kl(GeneralizedExtreme(0), GeneralizedExtreme(0, 0, 1 + 0x1p-30)) ==
        near(7.908954124968066e-19, 1e-12));
  CHECK(affinity(GeneralizedExtreme(0), GeneralizedExtreme(0, 1), 0.25) ==
        near(-0.07798893924286975, 1e-12));
  CHECK(kl(TruncatedNormal(-9, infinity), TruncatedNormal(-infinity, infinity)) ==
        near(1.1285884059538405e-19, 1e-12));
  CHECK(kl(TruncatedNormal(40, 41), TruncatedNormal(30, infinity)) ==
        near(350.2871980574106, 1e-12));
  CHECK(affinity(InverseGauss(2), InverseGauss(0.5), 2) == infinity);
}

TEST_CASE("a truncated normal's free bounds are fitted to the ends of the data") {
  const std::vector<double> data{-0.5, 0.25, 0.5, 2};
  const Interval support = TruncatedNormal(-3, 3)
                               .fit(data, {.fixed = std::vector<std::string>{"loc", "scale"}})
                               .support();
  CHECK(support.lower == near(-0.5, 1e-14));
  CHECK(support.upper == near(2, 1e-14));
}

}  // namespace
}  // namespace relent::test
