// The method qmc on pairs of more than one dimension.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <relent/relent.hpp>
#include <stdexcept>
#include <string>

#include "support/repeated_runs.hpp"

namespace relent::test {
namespace {

EstimateOptions qmc(Index n_samples, std::uint64_t seed) {
  return {.method = Method::qmc, .n_samples = n_samples, .seed = seed};
}

void check_estimate(const Divergence& divergence, const AnyDistribution& p,
                    const AnyDistribution& q, double truth, double relative_error) {
  INFO(p.spec(), " against ", q.spec());
  const Estimate got = estimate(divergence, p, q, qmc(65536, 3));
  CHECK(got.method() == Method::qmc);
  // A Student t of 15 degrees passes 6 once in 40,000 times. Some true values have 11 digits.
  CHECK(std::abs(got.value() - truth) <= 6 * got.std_error() + 1e-10 * truth);
  CHECK(got.std_error() <= relative_error * truth);
}

void check_against_closed_form(const std::string& p_spec, const std::string& q_spec,
                               const Divergence& divergence = Divergence::kl()) {
  const AnyDistribution p = parse_distribution(p_spec);
  const AnyDistribution q = parse_distribution(q_spec);
  check_estimate(divergence, p, q, estimate(divergence, p, q, {.method = Method::exact}).value(),
                 2e-3);
}

/// The density 2x on [0, 1].
class Ramp final : public DistributionContinuous1D {
 public:
  void draw(RandomStream& stream, Points& out) const override {
    stream.uniform(out.values());
    quantile(out.values(), out);
  }
  void log_density(const Points& points, std::span<double> out) const override {
    std::ranges::transform(points.values(), out.begin(),
                           [](double x) { return x >= 0 && x <= 1 ? std::log(2 * x) : -HUGE_VAL; });
  }
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    std::ranges::transform(probabilities, out.values().begin(),
                           [](double p) { return std::sqrt(p); });
    return true;
  }
};

}  // namespace

TEST_CASE("qmc is close and within its error bar on the multivariate rows") {
  for (const KnownPair& pair : known_pairs("multivariate")) {
    check_estimate(pair.divergence, pair.p, pair.q, pair.value, 2e-3);
  }
}

TEST_CASE("qmc's intervals cover on the multivariate kl and js rows, with few warnings") {
  constexpr Index runs = 200;
  const std::vector<KnownPair> pairs = known_pairs("multivariate", {"kl", "js"});
  double coverage = 0;
  double warnings = 0;
  std::uint64_t seed = 0;
  for (const KnownPair& pair : pairs) {
    INFO(pair.description);
    const RunSummary summary = repeat_runs(pair, qmc(4096, ++seed), runs);
    CHECK(summary.coverage >= 0.85);
    coverage += summary.coverage / static_cast<double>(pairs.size());
    warnings += summary.heavy_tail_rate / static_cast<double>(pairs.size());
  }
  CHECK(coverage >= 0.93);
  CHECK(coverage <= 0.97);
  CHECK(warnings <= 0.02);
}

TEST_CASE("qmc has no bias with any kind of marginal") {
  for (const auto& [p, q] : std::initializer_list<std::pair<const char*, const char*>>{
           {"gamma(0.002)", "gamma(0.004)"},
           {"gamma(1e-9)", "gamma(3e-9)"},
           {"gamma(1e14)", "gamma(1.0000001e14)"},
           {"chi_square(3, loc=5)", "chi_square(5, loc=5)"},
           {"beta(0.01, 0.02, loc=1, scale=0.3)", "beta(0.03, 0.01, loc=1, scale=0.3)"},
           {"beta(500, 2)", "beta(400, 3)"},
           {"maxwell()", "rayleigh()"},
           {"student_t(0.7)", "cauchy(1, 2)"},
           {"truncated_normal(-1, 2)", "normal(1, 1)"},
           {"generalized_extreme(0.3)", "normal(1, 2)"},
           {"inverse_gauss(0.5)", "exponential()"},
           {"mixture([0.3, 0.7], [gamma(2), normal(-3, 1)])", "logistic(0, 2)"},
           {"categorical([0.2, 0, 0.8])", "categorical([0.5, 0.2, 0.3])"},
           {"poisson(3)", "poisson(5)"},
           {"poisson(1e12)", "poisson(1.000001e12)"},
           {"binomial(1000, 0.3)", "binomial(1000, 0.32)"}}) {
    const AnyDistribution first = parse_distribution(p);
    const AnyDistribution second = parse_distribution(q);
    check_estimate(Divergence::kl(), JointIndependent({first, Normal(0, 1), first}),
                   JointIndependent({second, Normal(0, 1), second}),
                   2 * kl_divergence(first, second).value(), 2e-3);
  }
}

TEST_CASE("qmc agrees with closed forms at extreme parameters and for near pairs") {
  check_against_closed_form("dirichlet([0.002, 0.003, 2])", "dirichlet([0.004, 0.001, 2])");
  check_against_closed_form("dirichlet([1e18, 2e18, 3])", "dirichlet([1e18, 2e18, 5])");
  check_against_closed_form("multinomial(100, [0.3, 0.31, 0, 0.39])",
                            "multinomial(100, [0.25, 0.35, 0, 0.4])");
  check_against_closed_form("multinomial(1e10, [0.2, 0.3, 0.5])",
                            "multinomial(1e10, [0.20001, 0.29999, 0.5])");
  check_against_closed_form("multivariate_normal([0, 0, 0], 1)",
                            "multivariate_normal([1e-6, 0, 0], 1)");
  for (const Divergence& divergence :
       {Divergence::chi2(), Divergence::hellinger2(), Divergence::renyi(2)}) {
    check_against_closed_form("dirichlet([4, 5, 6])", "dirichlet([3, 3, 5])", divergence);
  }
}

TEST_CASE("qmc maps nested distributions, with the same bits on any number of threads") {
  const AnyDistribution p = parse_distribution(
      "joint_independent([poisson(2), mixture([0.4, 0.6], [multivariate_normal([0, 1], 1), "
      "joint_copula([logistic(), normal()], frank(3))]), gamma(2)])");
  const AnyDistribution q = parse_distribution(
      "joint_independent([poisson(3), multivariate_normal([0, 0], 3), exponential()])");
  for (const std::string_view name : {"kl", "js", "geometric-js", "tv"}) {
    const Divergence divergence = Divergence::named(name);
    EstimateOptions options = qmc(70'001, 4);
    options.threads = 1;
    const Estimate got = estimate(divergence, p, q, options);
    options.threads = 3;
    CHECK(estimate(divergence, p, q, options).value() == got.value());
    const Estimate plain = estimate(divergence, p, q, {.method = Method::mc, .seed = 4});
    CHECK(std::abs(got.value() - plain.value()) <=
          6 * std::hypot(got.std_error(), plain.std_error()));
  }
}

TEST_CASE("qmc takes a user's marginal only if it has a quantile") {
  const JointIndependent square({Uniform(0, 1), Uniform(0, 1)});
  check_estimate(Divergence::kl(), JointIndependent({Ramp(), Ramp()}), square, std::log(4) - 1,
                 1e-4);
  CHECK_THROWS_AS(kl_divergence(JointIndependent({Ramp(), hidden(Ramp())}), square, qmc(64, 1)),
                  std::invalid_argument);
}

}  // namespace relent::test
