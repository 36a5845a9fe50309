#include <doctest/doctest.h>

#include "relent/fit.hpp"
#include "relent/spec.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

Sample draws(const std::string& spec) {
  const AnyDistribution truth = parse_distribution(spec);
  return Sample(truth.rvs(200, 1), truth.dimension());
}

AnyDistribution fitted(const std::string& text, const Sample& data) {
  const FitPlan plan = parse_fit(text, data);
  return plan.start.fit(data.values(), plan.options);
}

TEST_CASE("a bare name holds what a fit holds by default") {
  const Sample data = draws("beta(2, 5)");
  Index compared = 0;
  for (const FamilyDescription& family : families()) {
    if (family.signature.ends_with("scale=1)") && family.name != "truncated_normal" &&
        family.name != "affine") {
      const AnyDistribution start = parse_fit(family.name, data).start;
      CHECK(fitted(family.name, data).spec() == start.fit(data.values()).spec());
      ++compared;
    }
  }
  CHECK(compared >= 18);
}

TEST_CASE("marks and bare names give the fixed values and the count of free parameters") {
  struct Case {
    std::string truth;
    std::string text;
    Index n_free;
    std::string part;
  };
  const std::string plane = "multivariate_normal([1, 2, 3])";
  const std::string pair = "joint_copula([gamma(2), normal], frank(3))";
  const std::string two_modes = "mixture([0.4, 0.6], [normal(-5), normal(5)])";
  for (const Case& row : std::vector<Case>{
           {"gamma(3)", "Gamma", 2, "loc=0, "},
           {"gamma(3)", "gamma(a=?, scale=2)", 1, "loc=0, scale=2)"},
           {"gamma(3)", "gamma(?)", 1, "loc=0, scale=1)"},
           {"gamma(9)", "gamma(?, ?, ?)", 3, "gamma(a="},
           {"gamma(3)", "gamma(2)", 0, "gamma(a=2, loc=0, scale=1)"},
           {"gamma(3)", "truncnorm(0, inf)", 2, "a=0, b=inf"},
           {"gamma(3)", "truncnorm(0, inf, scale=?)", 1, "b=inf, loc=0, "},
           {"beta(2, 3)", "beta", 2, "loc=0, scale=1)"},
           {"uniform(1e20, 1e10)", "uniform(1e20, ?)", 1, "loc=1e+20"},
           {"poisson(3)", "poisson", 1, "loc=0)"},
           {"binomial(9, 0.3)", "binomial(9)", 1, "n=9, p=0."},
           {"binomial(3, 0.5)", "categorical", 3, "categorical(p=[0.1"},
           {"binomial(3, 0.5)", "categorical([?, ?, ?, ?, ?])", 4, ", 0])"},
           {"multinomial(7, [0.2, 0.3, 0.5])", "multinomial", 2, "n=7"},
           {"dirichlet([2, 3, 4])", "dirichlet", 3, "alpha=["},
           {plane, "multivariate_normal", 9, "cov=[["},
           {plane, "multivariate_normal(?, [?, ?, ?])", 6, "mean=["},
           {plane, "multivariate_normal(?)", 3, "cov=1)"},
           {plane, "joint_independent([multivariate_normal, normal(?, 2)])", 6, "scale=2)])"},
           {pair, "joint_copula([gamma, normal], frank)", 5, "frank("},
           {pair, "joint_copula([gamma, normal(0, 1)], clayton(2))", 2, "theta=2)"},
           {two_modes, "mixture(?, [normal, normal])", 5, "loc=-"},
           {two_modes, "mixture([0.5, 0.5], [laplace(-5), normal])", 2, "[0.5, 0.5]"}}) {
    INFO(row.text);
    const Sample data = draws(row.truth);
    CHECK(parse_fit(row.text, data).n_free == row.n_free);
    CHECK(fitted(row.text, data).spec().c_str() == doctest::Contains(row.part.c_str()));
  }
}

TEST_CASE("specs that cannot be fitted") {
  const Sample data({1, 2, 3});
  CHECK_REFUSES(parse_fit("binomial", data), "n must be given, as in binomial(n=10)");
  CHECK_REFUSES(parse_fit("truncated_normal", data), "must be given");
  CHECK_REFUSES(parse_fit("mixture", data), "components must be given");
  CHECK_REFUSES(parse_fit("gamma(scale=2)", data), "write a=? to estimate it");
  CHECK_REFUSES(parse_fit("gamma(?, scale=-2)", data), "scale must be positive");
  CHECK_REFUSES(parse_fit("gamma([?])", data), "a must be a number");
  CHECK_REFUSES(parse_fit("dirichlet([1, ?])", data), "only for a whole parameter");
  CHECK_REFUSES(parse_fit("multivariate_normal(?, [[?, ?], [?]])", data), "square matrix");
  CHECK_REFUSES(parse_fit("?", data), "a spec must be a distribution");
  CHECK_REFUSES(parse_side("gamma(?)"), "a must be a number, but it is '?'");
  CHECK_REFUSES(fitted("categorical", Sample({1e300})), "1048575");
}

}  // namespace
}  // namespace relent::test
