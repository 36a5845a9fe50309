// UQpy's four functions.
#include <doctest/doctest.h>
#include <omp.h>

#include <cmath>
#include <limits>
#include <relent/relent.hpp>
#include <vector>

#include "support/checks.hpp"

namespace relent::test {
namespace {

double textbook_kl(double mu, double sigma, double prior_mu, double prior_sigma) {
  return std::log(prior_sigma / sigma) - 0.5 +
         (sigma * sigma + (mu - prior_mu) * (mu - prior_mu)) / (2 * prior_sigma * prior_sigma);
}

}  // namespace

TEST_CASE("one element stands for all, under each reduction") {
  const std::vector<double> mu{0, 1, -2};
  const std::vector<double> sigma{1, 2, 0.3};
  const Estimate each =
      gaussian_kullback_leibler_divergence(mu, sigma, {0}, {0.1}, Reduction::none);
  REQUIRE(each.values().size() == 3);
  double sum = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(each.values()[i] == near(textbook_kl(mu[i], sigma[i], 0, 0.1), 1e-14));
    sum += each.values()[i];
  }
  CHECK(each.std_errors() == std::vector<double>(3));
  CHECK_REFUSES(each.value(), "reduction none");
  const Estimate total = gaussian_kullback_leibler_divergence(mu, sigma, {0}, {0.1});
  CHECK(total.value() == near(sum, 1e-15));
  CHECK(total.interval() == Interval{total.value(), total.value()});
  CHECK(total.method() == Method::exact);
  CHECK(total.n_samples() == 0);
  CHECK(gaussian_kullback_leibler_divergence(mu, sigma, {0}, {0.1}, Reduction::mean).value() ==
        near(sum / 3, 1e-15));
}

TEST_CASE("closed forms survive extreme inputs") {
  const auto kl = [](double mu, double sigma, double prior_mu, double prior_sigma) {
    return gaussian_kullback_leibler_divergence({mu}, {sigma}, {prior_mu}, {prior_sigma}).value();
  };
  CHECK(kl(3, 7, 3, 7) == 0);
  CHECK(kl(0, 1e-300, 0, 1e300) == near(600 * std::log(10) - 0.5, 1e-14));
  CHECK(kl(1e308, 1e308, -1e308, 1e308) == near(2, 1e-14));
  CHECK(kl(0, 1e300, 0, 1e-300) == HUGE_VAL);
  CHECK(geometric_jensen_shannon_divergence({0}, {1e300}, {0}, {1e-300}).value() == HUGE_VAL);
  CHECK(geometric_jensen_shannon_divergence({0}, {1e-300}, {1e-300}, {1e-300}).value() ==
        near(0.125, 1e-14));
}

TEST_CASE("a long array sums to the same bits on any number of threads") {
  const std::vector<double> mu = Normal().rvs(300'001, 1);
  const std::vector<double> sigma = Lognormal(1).rvs(300'001, 2);
  const int before = omp_get_max_threads();
  std::vector<double> sums;
  for (const int threads : {1, 3}) {
    omp_set_num_threads(threads);
    sums.push_back(gaussian_kullback_leibler_divergence(mu, sigma, {0}, {2}).value());
  }
  omp_set_num_threads(before);
  long double expected = 0;
  for (std::size_t i = 0; i < mu.size(); ++i) {
    expected += textbook_kl(mu[i], sigma[i], 0, 2);
  }
  CHECK(sums[0] == sums[1]);
  CHECK(sums[0] == near(static_cast<double>(expected), 1e-13));
}

TEST_CASE("closed forms refuse bad arrays by name") {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_REFUSES(gaussian_kullback_leibler_divergence({0, 1}, {1, -2}, {0}, {1}),
                "posterior_sigma[1] must be positive and finite, but it is -2");
  CHECK_REFUSES(gaussian_kullback_leibler_divergence({0}, {1}, {nan}, {1}), "prior_mu");
  CHECK_REFUSES(gaussian_kullback_leibler_divergence({0, 1, 2}, {1, 2}, {0}, {1}),
                "posterior_sigma must have 1 or 3 elements, but it has 2");
  CHECK_REFUSES(gaussian_kullback_leibler_divergence({}, {1}, {0}, {1}), "posterior_mu is empty");
  CHECK_REFUSES(geometric_jensen_shannon_divergence({0}, {1}, {0}, {1}, 1.5), "1.5");
}

TEST_CASE("the Monte Carlo functions have UQpy's defaults") {
  const std::vector<AnyDistribution> posteriors{Normal(0, 1), Gamma(2)};
  const std::vector<AnyDistribution> priors{Normal(1, 2), Gamma(3)};
  const EstimateOptions same{.method = Method::mc, .n_samples = 1000, .seed = 5};
  CHECK(mc_kullback_leibler_divergence(posteriors, priors, {.seed = 5}).value() ==
        kl_divergence(posteriors, priors, same).value());
  CHECK(generalized_jensen_shannon_divergence(posteriors, priors, {.seed = 5}).value() ==
        estimate(Divergence::js(0.5), posteriors, priors, same).value());
}

}  // namespace relent::test
