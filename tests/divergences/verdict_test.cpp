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

}  // namespace
}  // namespace relent::test
