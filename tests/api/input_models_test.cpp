#include <doctest/doctest.h>

#include <relent/relent.hpp>

namespace {

using namespace relent;

TEST_CASE("the families of input models, with their tails") {
  for (const AnyDistribution& each : std::vector<AnyDistribution>{
           Triangular(0.3, 0, 1), GumbelR(0, 1), GumbelL(0, 1), GeneralizedPareto(0.2, 0, 1),
           InverseGamma(3, 0, 1), HalfNormal(0, 1), LogUniform(1, 2, 0, 1), SkewNormal(2, 0, 1),
           Bernoulli(0.5, 0), Geometric(0.5, 0), NegativeBinomial(2, 0.5, 0),
           Truncated(Weibull(2), 1, 2), Affine(Gamma(2), 1, -2)}) {
    const double x = each.isf(0.6);
    CHECK(each.sf(x) == doctest::Approx(1 - each.cdf(x)));
    CHECK(each.log_cdf(x) < 0);
    CHECK(each.log_sf(std::vector{x})[0] < 0);
  }
  const ParameterValue base =
      Truncated(Normal()).with_parameters({{"base", Laplace()}}).get_parameters().at("base");
  CHECK(base.kind() == ParameterValue::Kind::distribution);
  CHECK(base.distribution().spec() == Laplace().spec());
  CHECK(MultivariateT({0, 0}, 2, 4).covariance()[1][1] == 4);
  CHECK(GaussianCopula(Matrix{{1, 0.5}, {0.5, 1}}).dimension() == 2);
  CHECK(JointCopula({Normal(), Normal(), Normal()}, TCopula(0.5, 4)).dimension() == 3);
}

TEST_CASE("a fit with censoring and standard errors") {
  const std::vector<double> x{1, 2, 3};
  const Fit fit = maximum_likelihood(Exponential(), x, {.censored = {0, 0, 1}});
  CHECK(fit.distribution.moments().mean == doctest::Approx(3));
  CHECK(fit.std_errors.at("scale").number() > 0);
  const auto build = [](const Parameters& given) -> AnyDistribution {
    return Normal(given.at("mean").number());
  };
  const Fit own = maximum_likelihood(build, {{"mean", 0}}, x);
  CHECK(own.parameters.at("mean").number() == doctest::Approx(2));
  CHECK(own.log_likelihood < 0);
}

}  // namespace
