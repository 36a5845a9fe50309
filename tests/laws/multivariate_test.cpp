// Multivariate pairs whose divergence lies where plain draws seldom go.
#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>
#include <string>

namespace relent::test {
namespace {

/// Samples the pair with p written as a mixture of two copies, which hides its closed forms and
/// its independence. The right value comes from the pair as it is given.
void check_sampled(const Divergence& divergence, const std::string& p, const std::string& q,
                   double relative_error = 0.01) {
  INFO(divergence.name(), " of ", p, " from ", q);
  const AnyDistribution first = parse_distribution(p);
  const AnyDistribution second = parse_distribution(q);
  const Estimate right = estimate(divergence, first, second);
  REQUIRE(right.n_samples() == 0);
  const Estimate got = estimate(divergence, Mixture({0.25, 0.75}, {first, first}), second,
                                {.n_samples = 32768, .seed = 5});
  CHECK(got.warnings().empty());
  // A Student t of 15 degrees passes 6 once in 40,000 times.
  CHECK(std::abs(got.value() - right.value()) <= 6 * got.std_error() + 1e-9 * right.value());
  CHECK(got.std_error() <= relative_error * right.value());
}

}  // namespace

TEST_CASE("a proposal finds the mass between two far sides, on every kind of space") {
  for (const Divergence& divergence : {Divergence::renyi(0.5), Divergence::renyi(0.1)}) {
    check_sampled(divergence, "multivariate_normal([0, 0, 0], [1, 4, 0.01])",
                  "multivariate_normal([300, -50, 7])");
    check_sampled(divergence, "dirichlet([200, 3, 5])", "dirichlet([2, 400, 9])");
    check_sampled(divergence, "multinomial(900, [0.8, 0.1, 0.1])",
                  "multinomial(900, [0.1, 0.2, 0.7])");
    check_sampled(divergence, "joint_independent([poisson(3), gamma(2)])",
                  "joint_independent([poisson(500), lognormal(0.1, 0, 90)])");
  }
}

TEST_CASE("a proposal finds the mass of a high order beyond both sides") {
  check_sampled(Divergence::renyi(8), "multivariate_normal([0, 0])",
                "multivariate_normal([5, 2], 1.5)");
  check_sampled(Divergence::chi2(), "joint_independent([gamma(9), normal])",
                "joint_independent([gamma(3, scale=0.6), laplace])");
}

TEST_CASE("a rare component is seen") {
  check_sampled(Divergence::kl(),
                "joint_independent([mixture([0.99999999, 1e-8], [normal, normal(5000)]), normal])",
                "multivariate_normal([0.01, 0])");
}

TEST_CASE("a rare region with a vast log ratio is seen") {
  // Near 0, the log density of q falls as -1 / (2x).
  check_sampled(Divergence::kl(), "joint_independent([lognormal(5), normal])",
                "joint_independent([levy, normal(1)])");
}

TEST_CASE("rare mass outside the other side's support is counted exactly") {
  check_sampled(Divergence::hellinger2(), "joint_independent([uniform(0, 1), normal])",
                "joint_independent([uniform(1e-9, 1), normal(1e-6)])");
}

TEST_CASE("the error allows for a thin slice between the edges of two components") {
  check_sampled(Divergence::hellinger2(),
                "joint_independent([mixture([0.5, 0.5], [uniform(0, 1), normal]), normal])",
                "joint_independent([mixture([0.5, 0.5], [uniform(1e-7, 1), normal]), normal])", 20);
}

}  // namespace relent::test
