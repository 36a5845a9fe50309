// Composites of discrete, multivariate and composite parts.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "distributions/laws.hpp"
#include "math/constants.hpp"
#include "relent/relent.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

using detail::Access;
using Parts = std::vector<AnyDistribution>;

void check_multivariate_laws(const AnyDistribution& distribution) {
  RandomStream stream(1);
  the_spec_parses_back(Access::model(distribution), stream);
  draws_have_the_stated_moments(Access::model(distribution), stream);
  points_do_not_disturb_their_batch(Access::model(distribution), stream);
}

void check_sampled_kl(const AnyDistribution& p, const AnyDistribution& q, double right) {
  const Estimate kl = estimate(Divergence::kl(), p, q, {.method = Method::mc, .seed = 1});
  CHECK(std::abs(kl.value() - right) <= 6 * kl.std_error());
  CHECK(kl.std_error() < 0.05 * right);
}

TEST_CASE("a discrete mixture's quantile and entropy are those of its masses") {
  for (const AnyDistribution& mixture : Parts{
           Mixture({0.3, 0.7}, {Poisson(2), Poisson(40, -9)}),
           Mixture({0.5, 0.5}, {Binomial(7, 0.5, -20), Categorical({0.25, 0, 0.75})}),
           Mixture({0.9, 0.1}, {Mixture({0.5, 0.5}, {Poisson(0), Poisson(3)}), Poisson(1, 99)})}) {
    INFO(mixture.spec());
    RandomStream stream(1);
    draws_follow_the_cdf(Access::model(mixture), stream);
    double below = 0;
    double entropy = 0;
    for (int k = -20; k < 150; ++k) {
      CAPTURE(k);
      const double mass = mixture.pmf(k);
      if (mass > 1e-9) {
        CHECK(mixture.icdf(below + mass / 2) == k);
        CHECK(mixture.icdf(mixture.cdf(k)) == k);
      }
      below += mass;
      entropy -= mass > 0 ? mass * std::log(mass) : 0;
      CHECK(std::abs(mixture.cdf(k + 0.5) - below) <= 1e-13 * below);
    }
    CHECK(mixture.entropy() == near(entropy, 1e-12));
  }
}

TEST_CASE("a discrete mixture may have distant parts") {
  const Mixture mixture({0.5, 0.5}, {Poisson(3), Poisson(3, 1e15)});
  CHECK(mixture.icdf(0.75) == 1e15 + 3);
  CHECK(mixture.entropy() == near(Poisson(3).entropy() + detail::log_two, 1e-12));
}

TEST_CASE("a joint may have discrete and continuous marginals") {
  const JointIndependent p({Poisson(3), Normal(1, 2)});
  check_multivariate_laws(p);
  CHECK(p.space(0) == Space::discrete);
  CHECK(p.space(1) == Space::continuous);
  CHECK(p.pdf({2, 0.5})[0] == near(4.5 * std::exp(-3) * Normal(1, 2).pdf(0.5), 1e-14));
  CHECK(p.pdf({2.5, 0.5})[0] == 0);
  CHECK(p.cdf({1.5, 1})[0] == near(2 * std::exp(-3), 1e-14));
  CHECK(p.entropy() == near(Poisson(3).entropy() + Normal(1, 2).entropy(), 1e-14));
  CHECK(p.fit({1, -1, 4, 1}).log_pdf({2, 0})[0] ==
        near(Poisson(2.5).log_pmf(2) + Normal().log_pdf(0), 1e-12));
  check_sampled_kl(p, JointIndependent({Poisson(4), Normal(3, 2)}), 3 * std::log(0.75) + 1.5);
  CHECK_REFUSES(estimate(Divergence::kl(), p, JointIndependent({Normal(), Poisson(3)})),
                "discrete");
}

TEST_CASE("a mixture of multivariate normals weighs its components") {
  const MultivariateNormal tilted({0, 0}, Matrix{{1, 0.5}, {0.5, 1}});
  const MultivariateNormal far({100, -100}, 4);
  const Mixture p({0.25, 0.75}, {tilted, far});
  check_multivariate_laws(p);
  CHECK(p.moments(1).mean == near(-75, 1e-15));
  CHECK(p.cdf({0, 0})[0] == near(0.25 / 3, 1e-5));
  CHECK(p.log_pdf({900, -900})[0] == near(std::log(0.75) + far.log_pdf({900, -900})[0], 1e-15));
  check_sampled_kl(p, Mixture({0.75, 0.25}, {tilted, far}), std::log(3) / 2);
}

TEST_CASE("the mixtures in a joint pick their components independently") {
  const Mixture halves({0.5, 0.5}, {Normal(-50), Normal(50)});
  const JointIndependent p({halves, halves});
  check_multivariate_laws(p);
  const std::vector<double> x = p.rvs(40'000, 1);
  int alike = 0;
  for (std::size_t i = 0; i < x.size(); i += 2) {
    alike += x[i] * x[i + 1] > 0 ? 1 : 0;
  }
  CHECK(std::abs(alike - 20'000) < 600);
  CHECK(p.entropy() == near(2 * (Normal().entropy() + detail::log_two), 1e-10));
  check_sampled_kl(p, JointIndependent({halves, halves.with_parameters({{"weights", {0.1, 0.9}}})}),
                   -std::log(0.6));
}

TEST_CASE("a copula joint is fitted although its uniform marginals end on points of the data") {
  for (const Copula& copula : std::vector<Copula>{Clayton(3), Frank(-8), Gumbel(2.5)}) {
    for (const std::uint64_t seed : {1, 2, 3}) {
      INFO(copula.spec(), " with seed ", seed);
      const std::vector<double> x =
          JointCopula({Uniform(2, 3), Uniform(-0.7, 0.1)}, copula).rvs(4000, seed);
      const AnyDistribution fit =
          JointCopula({Uniform(), Uniform()}, copula.with_parameters({{"theta", 1}})).fit(x);
      CHECK(fit.support(0).lower == near(2, 0.01));
      CHECK(fit.support(1).upper == near(-0.6, 0.01));
      CHECK(fit.get_parameters().at("copula").copula().get_parameters().at("theta").number() ==
            near(copula.get_parameters().at("theta").number(), 0.15));
      CHECK(std::ranges::none_of(fit.log_pdf(x), [](double y) { return std::isnan(y); }));
    }
  }
}

}  // namespace
}  // namespace relent::test
