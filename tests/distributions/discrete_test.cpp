#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/kernels/count_samplers.hpp"
#include "distributions/model/model.hpp"
#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "relent/discrete.hpp"
#include "relent/multivariate.hpp"
#include "support/checks.hpp"

namespace relent::test {

using detail::Access;
using detail::Arguments;
using detail::infinity;

std::vector<Arguments> poisson_arguments(RandomStream& stream) {
  return {{20, 0},
          {0, 3},
          {1e-300, 0},
          {1e12, 0},
          {1e14, -7},
          {10001, 0},
          {log_uniform(1e-6, 1e3, stream), -40},
          {log_uniform(1e3, 1e13, stream), 5}};
}

std::vector<Arguments> binomial_arguments(RandomStream& stream) {
  std::vector<Arguments> sets{{20, 0.3, 0},  {0, 0.5, 0},    {7, 0, 2},        {7, 1, -2},
                              {1e9, 0.4, 0}, {1e14, 0.7, 0}, {1e12, 1e-12, 0}, {1, 0.5, 0}};
  for (int i = 0; i < 3; ++i) {
    const double p = log_uniform(1e-9, 1, stream);
    sets.push_back({std::floor(log_uniform(1, 1e12, stream)), i == 0 ? 1 - p : p, -i});
  }
  return sets;
}

std::vector<Arguments> bernoulli_arguments(RandomStream& stream) {
  return {{0.3, 0}, {0, 2}, {1, 0}, {log_uniform(1e-12, 1, stream), -3}};
}

std::vector<Arguments> geometric_arguments(RandomStream& stream) {
  return {{0.3, 0}, {1, 2}, {1e-9, 0}, {log_uniform(1e-6, 1, stream), -1}};
}

std::vector<Arguments> negative_binomial_arguments(RandomStream& stream) {
  return {{2.5, 0.3, 0},    {3, 1, 2},
          {1e9, 0.5, 0},    {1e6, 1 - 1e-6, 0},
          {0.01, 0.001, 0}, {log_uniform(0.1, 1e3, stream), log_uniform(1e-7, 1, stream), -4}};
}

std::vector<Arguments> categorical_arguments(RandomStream& stream) {
  return {{random_probabilities(4, 0.1, stream)},
          {random_probabilities(30, 1e-12, stream)},
          {std::vector<double>{0, 0.25, 0, 0.75, 0}},
          {std::vector<double>{1}}};
}

std::vector<Arguments> multinomial_arguments(RandomStream& stream) {
  return {{12, random_probabilities(3, 0.1, stream)},
          {1e9, random_probabilities(6, 1e-10, stream)},
          {0, std::vector<double>{0.5, 0.5}},
          {100, std::vector<double>{0.25, 0, 0.75}}};
}

namespace {

/// Each count's frequency is within 6.5 standard deviations, with room for the skew of rare ones.
void check_frequencies(const std::vector<double>& draws, const Distribution& law) {
  std::vector<double> seen(200);
  for (const double k : draws) {
    ++seen.at(static_cast<std::size_t>(k));
  }
  for (int k = 0; k < 200; ++k) {
    const double expected = law.pmf(k) * static_cast<double>(draws.size());
    CHECK(std::abs(seen[k] - expected) <= 6.5 * std::sqrt(expected) + 10);
  }
}

TEST_CASE("draws and masses do not depend on which tables are at hand") {
  const auto outcome = [](const Distribution& distribution) {
    RandomStream stream(1);
    const std::vector<double> draws = distribution.rvs(100, stream);
    return std::pair(draws, distribution.log_pdf(draws));
  };
  // More than a thread holds, so that tables are dropped, built again and at last kept.
  std::vector<Poisson> members;
  for (int mean = 1; mean <= 20; ++mean) {
    members.emplace_back(mean);
  }
  for (int round = 0; round < 8; ++round) {
    for (int mean = 1; mean <= 20; ++mean) {
      CHECK(outcome(members[mean - 1]) == outcome(Poisson(mean)));
    }
  }
}

TEST_CASE("the samplers without tables have the right masses") {
  RandomStream stream(1);
  std::vector<double> draws(300'000);
  for (const double mean : {0.3, 9.9, 10.0, 61.5}) {
    detail::draw_poisson(mean, stream, draws);
    check_frequencies(draws, Poisson(mean));
    detail::draw_binomial(100, mean / 100, stream, draws);
    check_frequencies(draws, Binomial(100, mean / 100));
  }
}

TEST_CASE("entropies of counts agree with sums and with their expansions") {
  CHECK(Poisson(1e14).entropy() == near(0.5 * std::log(1e14) + 1.4189385332046727, 1e-13));
  CHECK(Binomial(2, 0.5).entropy() == near(1.5 * std::log(2.0), 1e-14));
  CHECK(Multinomial(1e9, {0.25, 0.75}).entropy() == near(Binomial(1e9, 0.25).entropy(), 1e-13));
  CHECK(Poisson(0).entropy() == 0);
}

TEST_CASE("closed forms between counts equal the sums over their masses") {
  const std::vector<std::vector<AnyDistribution>> pairs{
      {Poisson(20), Poisson(25)},
      {Poisson(0.5), Poisson(9)},
      {Binomial(30, 0.1), Binomial(30, 0.95)},
      {Categorical({0, 0.1, 0.9}), Categorical({0.1, 0.1, 0.7, 0.1})}};
  for (const auto& pair : pairs) {
    const detail::Model& p = Access::model(pair[0]);
    const detail::Model& q = Access::model(pair[1]);
    for (const double alpha : {0.3, 0.8, 2.0}) {
      double kl = 0;
      double affinity = 0;
      for (int k = 0; k < 150; ++k) {
        const double log_ratio = p.pmf(k) > 0 ? p.log_pmf(k) - q.log_pmf(k) : 0;
        kl += p.pmf(k) * log_ratio;
        affinity += p.pmf(k) * std::exp((alpha - 1) * log_ratio);
      }
      CHECK(detail::closed_form_kl(p, q).value_or(0) == near(kl, 1e-12));
      CHECK(detail::closed_form_log_affinity(p, q, alpha).value_or(0) ==
            near(std::log(affinity), 1e-12));
    }
  }
}

TEST_CASE("closed forms between counts hold when nearly equal and when disjoint") {
  const auto kl = [](const AnyDistribution& p, const AnyDistribution& q) {
    return detail::closed_form_kl(Access::model(p), Access::model(q)).value_or(-1);
  };
  CHECK(kl(Binomial(1, 0.5), Binomial(1, 0.5 + 0x1p-32)) == near(0x1p-63, 1e-13));
  CHECK(kl(Poisson(1), Poisson(0)) == infinity);
  CHECK(kl(Multinomial(3, {0.5, 0.5}), Multinomial(4, {0.5, 0.5})) == infinity);
}

TEST_CASE("a category without mass is outside the support") {
  const AnyDistribution gapped = Categorical({0, 0.5, 0.25, 0, 0.25});
  CHECK((Access::model(gapped).support_set(0) == detail::SupportSet{{1, 2}, {4, 4}}));
}

TEST_CASE("a fit of counts keeps what is held, or says why there is none") {
  CHECK(Poisson(1, 2).fit({2, 3, 7}).spec() == Poisson(2, 2).spec());
  const FitOptions free_loc{.fixed = std::vector<std::string>{"n"}};
  CHECK(Binomial(4, 0.5).fit(Binomial(4, 0.3, 9).rvs(5000, 1), free_loc).support().lower == 9);
  CHECK_REFUSES(Poisson(1).fit({1, 2.5}), "2.5");
  CHECK_REFUSES(Binomial(4, 0.5).fit({1, 5}), "from 0 to 4");
  CHECK_REFUSES(Multinomial(4, {0.5, 0.5}).fit({1, 2}), "the sum of each point");
  CHECK_REFUSES(Categorical({0.5, 0.4}), "sum to 1");
}

}  // namespace
}  // namespace relent::test
