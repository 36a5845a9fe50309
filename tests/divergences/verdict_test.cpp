// Infinite divergences and infinite variances, on either side of each threshold.
#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>
#include <string>

namespace relent::test {
namespace {

/// The warning's code from a few draws, or "none".
std::string verdict(const Divergence& divergence, const std::string& p, const std::string& q) {
  const Estimate got = estimate(divergence, parse_distribution(p), parse_distribution(q),
                                {.method = Method::mc, .n_samples = 10, .seed = 1});
  std::string code = got.warnings().empty() ? "none" : got.warnings()[0].code;
  // These two are about the few draws, and not about the pair.
  code = code == "rare_region" || code == "out_of_range" ? "none" : code;
  CHECK(std::isinf(got.value()) == (code == "divergent_tail" || code == "support_mismatch"));
  return code;
}

TEST_CASE("kl follows the moments of a power tail") {
  const Divergence kl = Divergence::kl();
  CHECK(verdict(kl, "student_t(2)", "normal") == "divergent_tail");
  CHECK(verdict(kl, "student_t(2.001)", "normal") == "heavy_tail");
  CHECK(verdict(kl, "student_t(4)", "normal") == "heavy_tail");
  CHECK(verdict(kl, "student_t(4.001)", "normal") == "none");
  CHECK(verdict(kl, "cauchy", "laplace") == "divergent_tail");
  CHECK(verdict(kl, "cauchy", "student_t(30)") == "none");
  CHECK(verdict(kl, "laplace", "generalized_extreme(0, 0, 1)") == "divergent_tail");
  CHECK(verdict(kl, "laplace", "generalized_extreme(0, 0, 1.01)") == "heavy_tail");
}

TEST_CASE("an edge can diverge too") {
  CHECK(verdict(Divergence::kl(), "gamma(1)", "levy") == "divergent_tail");
  CHECK(verdict(Divergence::kl(), "gamma(2.01)", "levy") == "none");
  CHECK(verdict(Divergence::chi2(), "uniform", "beta(2, 1)") == "divergent_tail");
  CHECK(verdict(Divergence::chi2(), "uniform", "beta(1, 1.4)") == "none");
  CHECK(verdict(Divergence::chi2(), "gamma(0.5, 3)", "cauchy") == "divergent_tail");
  CHECK(verdict(Divergence::chi2(), "mixture([0.5, 0.5], [normal, gamma(0.5, 3)])", "cauchy") ==
        "divergent_tail");
}

TEST_CASE("a shape far below the rounding of 1 still decides") {
  for (const std::string family : {"gamma(", "beta(1, ", "student_t(", "pareto("}) {
    CAPTURE(family);
    const auto diverges = [&](const Divergence& divergence, const std::string& shape) {
      return verdict(divergence, family + "2e-22)", family + shape + ")") == "divergent_tail";
    };
    CHECK(!diverges(Divergence::chi2(), "3.9e-22"));
    CHECK(diverges(Divergence::chi2(), "4e-22"));
    CHECK(!diverges(Divergence::renyi(3), "2.9e-22"));
    CHECK(diverges(Divergence::renyi(3), "3.1e-22"));
  }
  CHECK(verdict(Divergence::chi2(), "weibull(3e-22)", "weibull(2e-22)") != "divergent_tail");
  CHECK(verdict(Divergence::chi2(), "mixture([0.5, 0.5], [gamma(3e-22), gamma(1e-22)])",
                "gamma(4e-22)") == "divergent_tail");
}

TEST_CASE("a slower term decides when the fastest cancel") {
  CHECK(verdict(Divergence::chi2(), "gamma(1)", "gamma(3, -1, 0.5)") == "heavy_tail");
  CHECK(verdict(Divergence::chi2(), "exponential", "exponential(0, 0.5)") == "divergent_tail");
  CHECK(verdict(Divergence::chi2(), "poisson(3)", "poisson(1)") == "none");
}

TEST_CASE("the slowest component of a mixture counts, however light") {
  const std::string tainted = "mixture([1e-12, 0.999999999999], [cauchy, normal])";
  CHECK(verdict(Divergence::kl(), tainted, "normal") == "divergent_tail");
  CHECK(verdict(Divergence::kl(), "cauchy", tainted) == "none");
  CHECK(verdict(Divergence::kl(), "mixture([0, 1], [cauchy, normal])", "laplace") == "none");
}

TEST_CASE("each divergence has its own conditions") {
  for (const Divergence& bounded :
       {Divergence::js(), Divergence::tv(), Divergence::hellinger2(), Divergence::renyi(0.9)}) {
    CHECK(verdict(bounded, "cauchy", "uniform") == "none");
  }
  CHECK(verdict(Divergence::renyi(0.5), "uniform", "uniform(1, 1)") == "support_mismatch");
  CHECK(verdict(Divergence::js(1), "normal", "cauchy") == "divergent_tail");
  CHECK(verdict(Divergence::geometric_js(), "exponential", "normal") == "support_mismatch");
}

TEST_CASE("one marginal can make a multivariate divergence infinite") {
  const std::string normal = "multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]])";
  const Divergence kl = Divergence::kl();
  CHECK(verdict(kl, "joint_independent([normal, cauchy])", normal) == "divergent_tail");
  CHECK(verdict(kl, "joint_copula([student_t(3), normal], frank(2))", normal) == "heavy_tail");
  CHECK(verdict(kl, "multinomial(3, [0.5, 0.5])", "multinomial(4, [0.5, 0.5])") ==
        "support_mismatch");
  CHECK(verdict(Divergence::chi2(), "multivariate_normal([0, 0], 1.1)", normal) ==
        "divergent_tail");
}

bool diverges(const Divergence& divergence, const std::string& p, const std::string& q) {
  return verdict(divergence, p, q) == "divergent_tail";
}

bool mismatches(const std::string& p, const std::string& q) {
  return verdict(Divergence::kl(), p, q) == "support_mismatch";
}

std::string halves(const std::string& a, const std::string& b) {
  return "mixture([0.5, 0.5], [" + a + ", " + b + "])";
}

/// A mixture in which no draw finds the component `rare`.
std::string tainted(const std::string& common, const std::string& rare) {
  return "mixture([0.999999999999, 1e-12], [" + common + ", " + rare + "])";
}

std::string joined(const std::string& copula, const std::string& marginals = "uniform, uniform") {
  return "joint_copula([" + marginals + "], " + copula + ")";
}

TEST_CASE("a verdict does not depend on the scale or the shift") {
  const Divergence chi2 = Divergence::chi2();
  for (const std::string place : {"0, 1)", "0, 1e10)", "0, 1e-10)", "-1e12, 1e10)", "5, 1e300)"}) {
    CAPTURE(place);
    const std::string light = "weibull(2000, " + place;
    const std::string heavy = "weibull(767, " + place;
    CHECK(diverges(chi2, heavy, "weibull(781.644126, " + place));
    CHECK(!diverges(chi2, "weibull(781.644126, " + place, heavy));
    CHECK(diverges(chi2, halves(light, heavy), light));
    CHECK(diverges(chi2, "generalized_extreme(1e-4, " + place, "generalized_extreme(0, " + place));
  }
  // The threshold is at a ratio of the scales of 2^(1/1000) = 1.000693.
  CHECK(diverges(chi2, "weibull(1000, 0, 1.0007e10)", "weibull(1000, 0, 1e10)"));
  CHECK(!diverges(chi2, "weibull(1000, 0, 1.00069e10)", "weibull(1000, 0, 1e10)"));
  // It is at a shift of log 2.
  const std::string far = "generalized_extreme(0, 1e6)";
  CHECK(diverges(chi2, far, "generalized_extreme(0, 1000000.7)"));
  CHECK(!diverges(chi2, far, "generalized_extreme(0, 1000000.69)"));
  for (const std::string scale : {"3)", "7)", "0.1)", "11)"}) {
    CHECK(diverges(Divergence::kl(), "laplace(0, " + scale, "generalized_extreme(0, 0, " + scale));
  }
}

TEST_CASE("the hole of a negative Clayton copula is part of its support") {
  CHECK(mismatches(joined("frank(-3)"), joined("clayton(-0.05)")));
  CHECK(mismatches("multivariate_normal([0, 0])", joined("clayton(-1e-5)", "normal, normal")));
  CHECK(mismatches(joined("clayton(-0.05)"), joined("clayton(-0.0501)")));
  CHECK(!mismatches(joined("clayton(-0.0501)"), joined("clayton(-0.05)")));
  const std::string holed = joined("clayton(-0.5)");
  CHECK(!mismatches(joined("clayton(-0.5)", "beta(1, 1), uniform"), holed));
  // The edge passes through (1/4, 1/4).
  CHECK(mismatches("joint_independent([uniform(0.2499, 0.5), uniform(0.25, 0.5)])", holed));
  CHECK(!mismatches("joint_independent([uniform(0.25, 0.5), uniform(0.25, 0.5)])", holed));
  const auto all_but_corner = [](const std::string& side) {
    return halves("joint_independent([uniform(" + side + "), uniform])",
                  "joint_independent([uniform, uniform(" + side + ")])");
  };
  CHECK(!mismatches(holed, all_but_corner("0.25")));
  CHECK(mismatches(holed, all_but_corner("0.2501")));
  CHECK(verdict(Divergence::renyi(0.5), "joint_independent([uniform(0, 0.2), uniform(0, 0.2)])",
                holed) == "support_mismatch");
  CHECK(mismatches("joint_independent([normal, " + joined("frank(1)") + "])",
                   "joint_independent([normal, " + joined("clayton(-0.01)") + "])"));
}

TEST_CASE("the pole along a negative Clayton copula's edge can diverge") {
  const std::string flat = "joint_independent([uniform, uniform])";
  CHECK(diverges(Divergence::chi2(), joined("clayton(-0.67)"), flat));
  CHECK(!diverges(Divergence::chi2(), joined("clayton(-0.66)"), flat));
  const std::string steep = joined("clayton(-0.9)");
  CHECK(!diverges(Divergence::chi2(), steep, halves(flat, steep)));
}

TEST_CASE("tail dependence can diverge although the marginals agree") {
  const std::string normals = "normal, normal";
  for (const std::string copula : {"clayton(0.1)", "gumbel(1.1)"}) {
    CHECK(diverges(Divergence::chi2(), joined(copula, normals), "multivariate_normal([0, 0])"));
    CHECK(!diverges(Divergence::renyi(1.99), joined(copula), joined("frank(1)")));
  }
  CHECK(!diverges(Divergence::renyi(9), joined("gumbel(1)"), joined("frank(1)")));
  // Along an edge the integrand is u^(2 a - b) for Claytons, and (1 - u)^(2 a - b - 1) for Gumbels.
  CHECK(diverges(Divergence::chi2(), joined("clayton(1)"), joined("clayton(3.01)")));
  CHECK(!diverges(Divergence::chi2(), joined("clayton(1)"), joined("clayton(2.99)")));
  CHECK(diverges(Divergence::chi2(), joined("gumbel(2)"), joined("gumbel(4.01)")));
  CHECK(!diverges(Divergence::chi2(), joined("gumbel(2)"), joined("gumbel(3.99)")));
}

TEST_CASE("a mixture's support is the union of its components'") {
  const std::string square = "joint_independent([uniform, uniform])";
  const std::string diagonal = halves(square, "joint_independent([uniform(1), uniform(1)])");
  const std::string off_diagonal = "joint_independent([uniform, uniform(1)])";
  CHECK(mismatches(tainted(square, off_diagonal), diagonal));
  CHECK(verdict(Divergence::renyi(0.5), off_diagonal, diagonal) == "support_mismatch");
  CHECK(!mismatches("joint_independent([uniform, uniform(0.5)])", halves(square, off_diagonal)));

  const auto without_one = [](const std::string& n) {
    const std::string start = "multinomial(" + n;
    return "mixture([0.25, 0.25, 0.5], [" + start + ", [0, 0.5, 0.5]), " + start +
           ", [0.5, 0, 0.5]), " + start + ", [0.5, 0.5, 0])])";
  };
  CHECK(!mismatches("multinomial(2, [1e-9, 0.5, 0.499999999])", without_one("2")));
  CHECK(mismatches("multinomial(3, [1e-9, 0.5, 0.499999999])", without_one("3")));
  const std::string three = "multinomial(3, [0.5, 0.5])";
  CHECK(mismatches(tainted(three, "multinomial(2, [0.5, 0.5])"), three));
  CHECK(mismatches("joint_independent([binomial(3, 1e-9), binomial(3, 0.999999999)])", three));
}

TEST_CASE("a mixture diverges in a direction that all its components miss") {
  const Divergence chi2 = Divergence::chi2();
  // On the diagonal each component has the precision (1/4 + 1/v) / 2, which is 2 at v = 4/15.
  const auto cross = [](const std::string& v) {
    return halves("multivariate_normal([0, 0, 0], [4, " + v + ", 1])",
                  "multivariate_normal([0, 0, 0], [" + v + ", 4, 1])");
  };
  for (const std::string p :
       {"multivariate_normal([0, 0, 0])", "joint_independent([normal, rayleigh, uniform])"}) {
    CHECK(diverges(chi2, p, cross("0.265")));
    CHECK(!diverges(chi2, p, cross("0.268")));
  }
  const std::string thin = "multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]])";
  CHECK(diverges(chi2, tainted(thin, "multivariate_normal([0, 0])"), thin));

  // Towards x = y = 0 the integrand is r^(3 - 0.5 - a) dr.
  const auto lopsided = [](const std::string& a) {
    return halves("dirichlet([0.5, " + a + ", 1, 1])", "dirichlet([" + a + ", 0.5, 1, 1])");
  };
  CHECK(diverges(chi2, "dirichlet([1, 1, 1, 1])", lopsided("3.52")));
  CHECK(!diverges(chi2, "dirichlet([1, 1, 1, 1])", lopsided("3.48")));

  const std::string strip =
      halves("multivariate_normal([0, 0])", "joint_independent([cauchy, uniform])");
  CHECK(diverges(Divergence::kl(), "joint_independent([cauchy, uniform(0, 1.001)])", strip));
  CHECK(!diverges(Divergence::kl(), "joint_independent([cauchy, uniform])", strip));
}

}  // namespace
}  // namespace relent::test
