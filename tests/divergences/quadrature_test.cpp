// Quadrature where it is hard: narrow peaks, slow tails, huge rates and tiny values.
#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <relent/relent.hpp>
#include <utility>

#include "support/checks.hpp"
#include "support/repeated_runs.hpp"

namespace relent::test {
namespace {

using std::numbers::pi;

const double normal_entropy = 0.5 * std::log(2 * pi * std::numbers::e);

Estimate integrated(const Divergence& divergence, const Distribution& p, const Distribution& q) {
  return estimate(divergence, p, q, {.method = Method::quadrature});
}

void check(const Divergence& divergence, const std::string& p, const std::string& q, double right,
           double tolerance = 1e-9) {
  INFO(divergence.name(), " ", p, " ", q);
  const Estimate got = integrated(divergence, parse_distribution(p), parse_distribution(q));
  CHECK(got.value() == near(right, tolerance));
  CHECK(got.std_error() > 0);
  CHECK(got.n_samples() == 0);
  CHECK(got.warnings().empty());
}

/// Draws as `inner` does, but has that density times `mass`.
class Rescaled final : public Distribution1D {
 public:
  Rescaled(AnyDistribution inner, double mass) : inner_(std::move(inner)), mass_(mass) {}

  [[nodiscard]] Space space_of(Index /*coordinate*/) const override { return inner_.space_of(0); }
  void draw(RandomStream& stream, Points& out) const override { inner_.draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    inner_.log_density(points, out);
    for (double& value : out) {
      value += std::log(mass_);
    }
  }

 private:
  AnyDistribution inner_;
  double mass_;
};

TEST_CASE("a narrow peak or support cannot be missed") {
  check(Divergence::kl(), "normal(5, 1e-200)", "cauchy",
        200 * std::log(10) - normal_entropy + std::log(26 * pi));
  check(Divergence::kl(), "uniform(1, 1e-12)", "normal", 12 * std::log(10) + normal_entropy);
  check(Divergence::tv(), "mixture([0.999, 0.001], [normal, normal(1000, 1e-9)])", "normal", 1e-3);
  check(Divergence::js(), "uniform(1, 1e-12)", "uniform(1, 2e-12)", 0.75 * std::log(4.0 / 3));
  check(Divergence::tv(), "beta(2, 1, 1, 1e-12)", "beta(2, 1, 1, 2e-12)", 0.75);
  check(Divergence::js(), "pareto(3, 1, 1e-12)", "cauchy(1, 1e-12)",
        integrated(Divergence::js(), Pareto(3), Cauchy()).value());
}

TEST_CASE("a common shift and scale change nothing") {
  for (const Divergence& divergence : {Divergence::js(0.3), Divergence::tv(), Divergence::chi2()}) {
    const double plain = integrated(divergence, Normal(), Laplace()).value();
    for (const std::string place : {"(1e10, 1e-10)", "(0, 1e300)", "(-3, 1e-300)"}) {
      check(divergence, "normal" + place, "laplace" + place, plain);
    }
  }
}

TEST_CASE("tails that barely converge are followed to the end") {
  const double b = 1.001;
  check(Divergence::kl(), "pareto(1.001)", "exponential", std::log(b) - 1 / b - 1 + b / (b - 1));
  check(Divergence::kl(), "student_t(2.01)", "normal",
        0.5 * std::log(2 * pi) + 0.5 * 2.01 / (2.01 - 2) - StudentT(2.01).entropy());
  check(Divergence::kl(), "gamma(0.002)", "gamma(0.003, scale=2)",
        kl_divergence(Gamma(0.002), Gamma(0.003, 0, 2)).value());
}

TEST_CASE("mass far beyond both distributions is found") {
  check(Divergence::kl(), "normal", "generalized_extreme(0, 0, 0.05)", std::exp(200));
  check(Divergence::renyi(2), "normal", "normal(40, 1)", 1600);
  check(Divergence::renyi(0.5), "normal", "normal(1000, 1)", 250000);
}

TEST_CASE("the integrand's own peak is found, however high or far it is") {
  check(Divergence::renyi(2), "weibull(3)", "normal(0, 0.05)", 296311.1388);
  check(Divergence::renyi(10), "rayleigh(0.51, 1)", "lognormal(0.0279, -0.0153, 3.46)",
        3276.300069);
  // The sum peaks near k = 1e20, where it is that for q = poisson(1), less 9 log 2.
  check(Divergence::renyi(10), "poisson(100)", "mixture([0.5, 0.5], [poisson(1), poisson(0.5)])",
        1e20 / 9);
  // The integrand peaks where log q overflows.
  check(Divergence::kl(), "normal", "generalized_extreme(0, 0, 0.03125)", std::exp(512));
}

TEST_CASE("mass that is piled on an edge that is not a double is kept") {
  check(Divergence::tv(), "uniform", "beta(2, 0.001, 2, 0.01)", 1);
  check(Divergence::js(), "uniform", "beta(2, 0.001, 2, 0.01)", std::numbers::ln2);
  const double exact = estimate(Divergence::hellinger2(), Beta(2, 0.001), Beta(3, 0.004)).value();
  for (const std::string place : {"2, 0.01)", "-77, 0.3)", "0.1, 1e-7)"}) {
    check(Divergence::hellinger2(), "beta(2, 0.001, " + place, "beta(3, 0.004, " + place, exact);
  }
}

TEST_CASE("mass within 1e-308 of an edge stays on its own side of it") {
  const double right = integrated(Divergence::kl(), Beta(0.001, 0.002), Cauchy(1, 2)).value();
  check(Divergence::kl(), "beta(0.001, 0.002, 1, 0.1)", "cauchy(1.1, 0.2)", right);
}

TEST_CASE("a node on a pole that is not declared is not refused") {
  const AnyDistribution p = Beta(0.8, 4.5, 0.014045910444110632, 0.0009);
  const double right = integrated(Divergence::kl(), p, Cauchy()).value();
  CHECK(integrated(Divergence::kl(), hidden(p), Cauchy()).value() == near(right, 1e-7));
}

TEST_CASE("a density that is not normalised is reported") {
  const std::vector<std::pair<AnyDistribution, AnyDistribution>> pairs{{Normal(), Laplace()},
                                                                       {Poisson(7), Poisson(9)}};
  for (const auto& [p, q] : pairs) {
    const std::string name = p.spec();
    for (const Method method : {Method::automatic, Method::qmc}) {
      const EstimateOptions options{.method = method, .seed = 1, .rtol = 0.01};
      for (const double mass : {1.0, 1.001, 0.5}) {
        INFO(name, " times ", mass, " by ", to_string(method));
        const AnyDistribution wrong = Rescaled(p, mass);
        const bool is_wrong = mass != 1;
        CHECK(has_warning(kl_divergence(wrong, q, options), "not_normalized") == is_wrong);
        CHECK(has_warning(kl_divergence(q, wrong, options), "not_normalized") == is_wrong);
      }
    }
  }
  const Estimate joint = kl_divergence(JointIndependent({Normal(), Rescaled(Normal(), 2)}),
                                       JointIndependent({Laplace(), Laplace()}));
  CHECK(joint.warnings().at(0).code == "not_normalized");
}

TEST_CASE("near pairs keep their digits") {
  check(Divergence::js(), "normal", "normal(1e-9)", 1e-18 / 8, 1e-6);
  check(Divergence::hellinger2(), "logistic", "logistic(1e-9)", 1e-18 / 24, 1e-6);
  check(Divergence::renyi(1 + 1e-12), "normal", "normal(1)", 0.5);
}

TEST_CASE("huge counts are summed in strides") {
  // They differ from normals by terms of the order of 1e-7.
  check(Divergence::tv(), "poisson(1e14)", "poisson(1.0000001e14)", std::erf(std::sqrt(0.125)),
        1e-6);
  check(Divergence::kl(), "binomial(1e15, 0.1)", "poisson(1e14)", (-0.1 - std::log(0.9)) / 2);
  check(Divergence::kl(), "poisson(1e7)", "poisson(1.001e7)", 1e4 - 1e7 * std::log1p(1e-3));
}

TEST_CASE("every category counts, however many there are") {
  std::vector<double> flat(100'000, 1e-5);
  std::vector<double> dented = flat;
  dented[12'345] = 0;
  dented[54'321] = 2e-5;
  CHECK(integrated(Divergence::tv(), Categorical(dented), Categorical(flat)).value() ==
        near(1e-5, 1e-9));
}

TEST_CASE("independent joints are taken a marginal at a time") {
  for (const Divergence& divergence :
       {Divergence::kl(), Divergence::hellinger2(), Divergence::chi2(), Divergence::renyi(0.3)}) {
    const Estimate got = estimate(divergence, JointIndependent({Normal(0, 1), Normal(1, 1)}),
                                  MultivariateNormal({0.5, 0}, 2), {.method = Method::quadrature});
    const double right =
        estimate(divergence, MultivariateNormal({0, 1}), MultivariateNormal({0.5, 0}, 2)).value();
    CHECK(got.value() == near(right, 1e-12));
  }
  CHECK_REFUSES(
      integrated(Divergence::js(), MultivariateNormal({0, 0}), MultivariateNormal({1, 0})),
      "has 2 dimensions");
}

TEST_CASE("draws and a density are enough, with jumps that are not declared") {
  const std::vector<std::pair<AnyDistribution, AnyDistribution>> pairs{
      {Gamma(2.5), Lognormal(0.8)},
      {Uniform(0.3, 1), Normal()},
      {Gamma(0.3), Exponential()},
      {Mixture({0.9, 0.1}, {Normal(), Normal(50, 0.1)}), Cauchy()},
      {Poisson(7), Poisson(9)}};
  for (const auto& pair : pairs) {
    for (const Divergence& divergence : {Divergence::kl(), Divergence::tv()}) {
      INFO(divergence.name(), " ", pair.first.spec());
      CHECK(integrated(divergence, hidden(pair.first), hidden(pair.second)).value() ==
            near(integrated(divergence, pair.first, pair.second).value(), 1e-9));
    }
  }
}

TEST_CASE("a user's class is found to diverge") {
  const Estimate tail = integrated(Divergence::kl(), hidden(Cauchy()), hidden(Normal()));
  CHECK(std::isinf(tail.value()));
  CHECK(tail.warnings().at(0).code == "divergent_tail");
  const Estimate edge = integrated(Divergence::kl(), hidden(Normal()), hidden(Uniform(-5, 10)));
  CHECK(std::isinf(edge.value()));
  CHECK(edge.warnings().at(0).code == "support_mismatch");
}

TEST_CASE("a tolerance that rounding forbids is reported") {
  const Estimate got = kl_divergence(Gamma(2.5), Lognormal(0.8), {.rtol = 1e-17});
  CHECK(got.method() == Method::quadrature);
  CHECK(got.warnings().at(0).code == "tolerance_not_met");
}

}  // namespace
}  // namespace relent::test
