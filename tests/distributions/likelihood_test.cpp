// Censored fits, fits by a general search, and standard errors.
#include <cmath>
#include <numeric>
#include <relent/relent.hpp>

#include "distributions/model/sample.hpp"
#include "math/constants.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {
namespace {

using detail::infinity;

Fit fitted(const std::string& text, const Sample& data, std::vector<double> censored = {}) {
  FitPlan plan = parse_fit(text, data);
  plan.options.censored = std::move(censored);
  return maximum_likelihood(plan.start, data.values(), plan.options);
}

double log_likelihood_of(const std::string& spec, const Sample& data) {
  const std::vector<double> logs = parse_distribution(spec).log_pdf(data.values());
  return std::reduce(logs.begin(), logs.end());
}

TEST_CASE("a censored exponential has the total time over the failures for its scale") {
  const Fit fit = fitted("exponential", Sample({1, 2, 4, 5, 5}, 1, {.weights = {1, 2, 1, 3, 0}}),
                         {0, 0, 0, 1, 0});
  CHECK(fit.parameters.at("scale").number() == near(6, 1e-7));
  CHECK(fit.std_errors.at("scale").number() == near(3, 1e-3));
  CHECK(fit.log_likelihood == near(-4 * std::log(6) - 4, 1e-12));
  // "At least 3" includes 3, so there are 2 successes in 1 + 2 + 2 trials.
  CHECK(fitted("geometric", Sample({1, 2, 3}), {0, 0, 1}).parameters.at("p").number() ==
        near(0.4, 1e-7));
  // The likelihood is (b - 3) / b^4.
  CHECK(fitted("uniform(0, ?)", Sample({1, 2, 2.5, 3}), {0, 0, 0, 1})
            .parameters.at("scale")
            .number() == near(4, 1e-6));
  CHECK_REFUSES(fitted("weibull", Sample({1, 2}), {1, 1}), "every point is censored");
  CHECK_REFUSES(fitted("weibull", Sample({1, 2}), {0, 2}), "censored must be 0");
  CHECK_REFUSES(Normal().fit(std::vector{1.0, 2.0}, {.weights = {1, -1}}), "weight");
}

TEST_CASE("standard errors are the textbook's, and an edge has none") {
  const Fit normal = fitted("normal", drawn("normal(1e6, 1e-3)", 400, 1));
  const double scale = normal.parameters.at("scale").number();
  CHECK(normal.std_errors.at("loc").number() == near(scale / 20, 1e-3));
  CHECK(normal.std_errors.at("scale").number() == near(scale / std::sqrt(800), 1e-3));
  const Fit shifted = fitted("exponential(?, ?)", drawn("exponential(3, 2)", 400, 1));
  CHECK(std::isnan(shifted.std_errors.at("loc").number()));
  CHECK(shifted.std_errors.at("scale").number() ==
        near(shifted.parameters.at("scale").number() / 20, 1e-3));
  const Fit shares = fitted("categorical", Sample({0, 1, 2}, 1, {.weights = {20, 50, 30}}));
  CHECK(shares.std_errors.at("p").vector()[0] == near(0.04, 1e-3));
  CHECK(shares.std_errors.at("p").vector()[1] == near(0.05, 1e-3));
  CHECK(fitted("laplace", drawn("laplace", 10'000, 1)).std_errors.at("loc").number() ==
        near(0.01, 0.3));
}

TEST_CASE("intervals from censored fits cover the truth") {
  int covered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    std::vector<double> x = Weibull(1.5, 0, 100).rvs(300, seed);
    std::vector<double> censored;
    for (double& each : x) {
      censored.push_back(each > 110 ? 1 : each < 15 ? -1 : 0);
      each = std::clamp(each, 15.0, 110.0);
    }
    const Fit fit = fitted("weibull", Sample(x), censored);
    for (const auto& [name, right] : {std::pair{"c", 1.5}, {"scale", 100}}) {
      covered += std::abs(fit.parameters.at(name).number() - right) <
                         1.96 * fit.std_errors.at(name).number()
                     ? 1
                     : 0;
    }
  }
  // 380 are expected, give or take 5.
  CHECK(covered > 355);
  CHECK(covered < 398);
}

TEST_CASE("a fit of a composite is at least as likely as the truth, and not much more") {
  for (const std::array<std::string, 2>& specs : std::vector<std::array<std::string, 2>>{
           {"truncated(weibull(1.5, 0, 2), 1, 4)", "truncated(weibull, 1, 4)"},
           {"truncated(poisson(1.5), 1)", "truncated(poisson, 1)"},
           {"affine(gamma(3), 10, -1)", "affine(gamma, 10, -1)"},
           {"affine(lognormal(0.4), 10, -1)", "affine(lognormal, ?, -1)"},
           {"multivariate_t([1, 2, 3], [[2, 1, 0], [1, 2, 0], [0, 0, 9]], 3)", "multivariate_t"},
           {"joint_copula([gamma(2), gumbel_r, beta(2, 3)], gaussian_copula(0.5))",
            "joint_copula([gamma, gumbel_r, beta], gaussian_copula)"},
           {"joint_copula([normal, weibull(2)], t_copula(-0.6, 4))",
            "joint_copula([normal, weibull], t_copula)"},
           {"joint_copula([uniform, normal, lognormal(1)], frank(6))",
            "joint_copula([uniform, normal, lognormal], frank)"},
           {"joint_copula([gamma(2), normal], clayton(8))",
            "joint_copula([gamma, normal], clayton)"}}) {
    INFO(specs[1]);
    const Sample data = drawn(specs[0], 400, 1);
    const double gain = fitted(specs[1], data).log_likelihood - log_likelihood_of(specs[0], data);
    CHECK(gain >= 0);
    CHECK(gain < 30);
  }
}

TEST_CASE("a copula joint's fit is the joint maximum") {
  const Sample data = drawn("multivariate_normal([1, 2], [[1, 0.9], [0.9, 2]])", 200, 1);
  // With one mean fixed at a wrong value, the two stages would miss it.
  const Fit joint = fitted("joint_copula([normal(0.5, ?), normal], gaussian_copula)", data);
  const Fit whole = fitted("multivariate_normal", data);
  const auto of_first = [&](const std::string& text) {
    return fitted(text, Sample(detail::column_of(data, 0))).log_likelihood;
  };
  CHECK(joint.log_likelihood ==
        near(whole.log_likelihood - of_first("normal") + of_first("normal(0.5, ?)"), 1e-9));
}

TEST_CASE("a class of the user's own is fitted from a function that builds it") {
  const std::vector<double> x = Gamma(3, 0, 2e-4).rvs(500, 1);
  const auto build = [](const Parameters& p) -> AnyDistribution {
    return Gamma(p.at("shape").number(), 0, 1 / p.at("rate").number());
  };
  const Fit own = maximum_likelihood(build, {{"shape", 1}, {"rate", 1}}, x);
  const Fit right = maximum_likelihood(Gamma(1), x);
  CHECK(own.parameters.at("shape").number() == near(right.parameters.at("a").number(), 1e-6));
  CHECK(own.std_errors.at("shape").number() == near(right.std_errors.at("a").number(), 1e-3));
  CHECK_REFUSES(maximum_likelihood(build, {{"shape", 1}, {"rate", 1}}, std::vector{-1.0}),
                "at the start");
}

}  // namespace
}  // namespace relent::test
