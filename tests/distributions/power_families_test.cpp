// The families that are powers of a gamma or exponential variable. Right values are mpmath's.
#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/model/model.hpp"
#include "relent/continuous.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

double kl_of(const AnyDistribution& p, const AnyDistribution& q) {
  return detail::closed_form_kl(detail::Access::model(p), detail::Access::model(q)).value_or(NAN);
}

double log_affinity_of(const AnyDistribution& p, const AnyDistribution& q, double alpha) {
  return detail::closed_form_log_affinity(detail::Access::model(p), detail::Access::model(q), alpha)
      .value_or(NAN);
}

TEST_CASE("power families keep their digits at extreme shapes and points") {
  for_each_target([] {
    CHECK(Weibull(1000000000000.0, 0, 3.3).log_pdf(3.300000000005) ==
          near(23.402139232253607, 1e-13));
    CHECK(Weibull(0.001, 0, 1e-200).log_pdf(1e+200) == near(-469.01562627210325, 1e-13));
    CHECK(Pareto(1000000000000.0, 0.1, 0.7).log_pdf(0.800000000001) ==
          near(26.559037281285836, 1e-13));
    CHECK(Pareto(0.01, 0, 1e-200).log_pdf(1e+200) == near(-474.33252915677343, 1e-13));
    CHECK(Rayleigh(0, 1e+200).log_pdf(1e-200) == near(-1381.5510557964274, 1e-13));
    CHECK(Maxwell(0, 1e+200).log_pdf(1e-200) == near(-2302.8108843466903, 1e-13));
    CHECK(Levy(0, 1e-200).log_pdf(1e+200) == near(-921.9529757308229, 1e-13));
    CHECK(ChiSquare(1000000000000000.0, 0, 0.1).log_pdf(100000006000000.0) ==
          near(-17.13231525028061, 1e-13));
    CHECK(Levy().icdf(1 - 0x1p-40) == near(7.69626080092357e+23, 1e-13));
    CHECK(Maxwell().cdf(1e-100) == near(2.659615202676218e-301, 1e-12));
  });
}

TEST_CASE("a steep Weibull distribution keeps its moments") {
  CHECK(Weibull(31.0).moments().variance == near(0.0015790706984427783, 1e-10));
  CHECK(Weibull(31.0).moments().skewness == near(-0.9587427266182328, 1e-10));
  CHECK(Weibull(31.0).moments().excess_kurtosis == near(1.6063530471137253, 1e-10));
  CHECK(Weibull(1000000000.0).moments().variance == near(1.6449340625451492e-18, 1e-10));
  CHECK(Weibull(1000000000.0).moments().skewness == near(-1.1395470934380363, 1e-10));
  CHECK(Weibull(1000000000.0).moments().excess_kurtosis == near(2.3999999710823117, 1e-10));
}

TEST_CASE("closed forms of the power families match quadrature, however near the pair") {
  CHECK(kl_of(Weibull(1.8, 0, 1), Weibull(2.5, 0, 1.5)) == near(0.35715504359883354, 1e-12));
  CHECK(kl_of(Weibull(1.8, 0, 1), Weibull(1.8000000018000002, 0, 1.000000001)) ==
        near(1.7708288202465653e-18, 1e-12));
  CHECK(log_affinity_of(Weibull(1.8, 0, 1), Weibull(1.8, 0, 1.5), 2) ==
        near(0.31243525074476886, 1e-12));
  CHECK(kl_of(Pareto(3, 0, 2), Pareto(2, 0, 1)) == near(1.4584261358947217, 1e-12));
  CHECK(kl_of(Pareto(3, 0, 1), Pareto(3.0000000030000002, 0, 1)) ==
        near(5.00000082407041e-19, 1e-12));
  CHECK(log_affinity_of(Pareto(3, 0, 1), Pareto(2, 0, 2), 0.25) ==
        near(-0.5362771440493014, 1e-12));
  CHECK(log_affinity_of(Pareto(3, 0, 2), Pareto(2, 0, 1), 2) == near(1.5040773967762742, 1e-12));
  CHECK(kl_of(Rayleigh(0, 1), Rayleigh(0, 1.000000001)) == near(2.0000003276281636e-18, 1e-12));
  CHECK(log_affinity_of(Maxwell(0, 1), Maxwell(0, 2), 0.25) == near(-0.31956329648317505, 1e-12));
  CHECK(kl_of(Levy(0, 1), Levy(0, 3)) == near(0.45069385566594516, 1e-12));
  CHECK(log_affinity_of(Levy(0, 1), Levy(0, 1.000000001), 2) == near(5.000000827403744e-19, 1e-12));
  CHECK(kl_of(Pareto(3, 0, 1), Pareto(3, 0, 2)) == HUGE_VAL);
  CHECK(log_affinity_of(Rayleigh(0, 2), Rayleigh(0, 1), 2) == HUGE_VAL);
  CHECK(std::isnan(kl_of(Rayleigh(), Maxwell())));
}

TEST_CASE("a fit of a power family beats the truth with any parameters held") {
  const std::vector<AnyDistribution> truths{ChiSquare(7, 1, 2), Levy(1, 2),     Maxwell(1, 2),
                                            Pareto(1.5, 1, 2),  Rayleigh(1, 2), Weibull(2.5, 1, 2)};
  RandomStream stream(1);
  for (const AnyDistribution& truth : truths) {
    const std::vector<double> data = truth.rvs(1000, stream);
    const auto log_likelihood = [&](const AnyDistribution& distribution) {
      const std::vector<double> terms = distribution.log_pdf(data);
      return std::accumulate(terms.begin(), terms.end(), 0.0);
    };
    const auto& parameters = detail::require_built_in(truth, "family").family().parameters;
    for (unsigned subset = 0; subset < 1U << parameters.size(); ++subset) {
      std::vector<std::string> fixed;
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        if ((subset >> i) % 2 == 1) {
          fixed.emplace_back(parameters[i].name);
        }
      }
      INFO(truth.spec(), " holding the subset ", subset);
      const double gain = log_likelihood(truth.fit(data, {.fixed = fixed})) - log_likelihood(truth);
      CHECK(gain > -1e-6);
      CHECK(gain < 25);
    }
  }
}

}  // namespace
}  // namespace relent::test
