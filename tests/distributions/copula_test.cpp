#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "distributions/parameter_ranges.hpp"
#include "relent/relent.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {

std::vector<detail::Arguments> joint_copula_arguments(RandomStream& stream) {
  const std::vector<AnyDistribution> marginals{Normal(1, 2), Gamma(log_uniform(0.1, 10, stream))};
  const std::vector<AnyDistribution> four{Beta(2, 0.7), marginals[1], Triangular(0.2, 1, 2),
                                          GumbelL()};
  return {{marginals, Clayton(log_uniform(1e-9, 1e9, stream))},
          {marginals, Frank(-log_uniform(1e-9, 1e9, stream))},
          {marginals, Gumbel(log_uniform(1, 1e9, stream))},
          {marginals, GaussianCopula(1 - log_uniform(1e-6, 1.9, stream))},
          {four, GaussianCopula(-0.3)},
          {four, TCopula(0.6, log_uniform(0.3, 100, stream))},
          {four, Clayton(log_uniform(1e-3, 100, stream))},
          {four, Frank(log_uniform(1e-3, 1000, stream))},
          {four, Gumbel(log_uniform(1, 100, stream))}};
}

namespace {

std::vector<Copula> moderate_copulas() {
  return {Clayton(-0.3), Clayton(0.5), Clayton(20), Frank(-7), Frank(0.01),
          Frank(800),    Gumbel(1),    Gumbel(1.5), Gumbel(30)};
}

double theta_of(const Copula& copula) { return copula.get_parameters().at("theta").number(); }

/// A standard normal of which the library sees only the public hooks.
class HookedNormal : public DistributionContinuous1D {
 public:
  void draw(RandomStream& stream, Points& out) const override { inner_.draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    inner_.log_density(points, out);
  }
  bool cumulative(const Points& points, std::span<double> out) const override {
    return inner_.cumulative(points, out);
  }
  bool quantile(std::span<const double> probabilities, Points& out) const override {
    return inner_.quantile(probabilities, out);
  }

 private:
  Normal inner_{0, 1};
};

TEST_CASE("copula joints match mpmath at extreme theta and where a marginal's tail underflows") {
  struct Row {
    Copula copula;
    double x, y, log_pdf, cdf;
  };
  const std::vector<Row> rows{
      {Clayton(2), -40, -41, -917.6801479400291, 0.0},
      {Clayton(1000000.0), 0.5, 0.5001, -38.81699431767283, 0.6914624612740131},
      {Clayton(1e-09), -3, 2, -8.337877071888022, 0.0013191876734945222},
      {Clayton(-0.7), 1, -0.5, -2.620267612623528, 0.2008982958417714},
      {Frank(-900), 1, -1.01, 1.5707396129672535, 0.00012048892486972322},
      {Frank(1e-09), 1, 2, -4.337877066083532, 0.8222040420830601},
      {Frank(5), -45, 45, -2030.2216784045258, 0.0},
      {Gumbel(3), 40, 41, -918.0856130481372, 1.0},
      {Gumbel(2), -39, 9, -853.1047045150301, 0.0},
      {Gumbel(10000.0), 1, 1.001, -8.349710673442914, 0.84134474606769},
  };
  for_each_target([&] {
    for (const Row& row : rows) {
      INFO(row.copula.spec());
      const JointCopula joint({Normal(0, 1), HookedNormal()}, row.copula);
      const std::vector<double> point{row.x, row.y};
      CHECK(joint.log_pdf(point)[0] == near(row.log_pdf, 1e-11));
      CHECK(std::abs(joint.cdf(point)[0] - row.cdf) <= 1e-12 * row.cdf);
    }
  });
}

TEST_CASE("a copula joint keeps a tail that underflows at an edge") {
  // Gamma(2) has the cdf x^2 / 2 here, and Clayton(1) the density 1 / (4 u) at u = v.
  const JointCopula joint({Gamma(2), Gamma(2)}, Clayton(1));
  CHECK(joint.log_pdf({1e-200, 1e-200})[0] == near(-std::log(2.0), 1e-11));
}

TEST_CASE("a copula's draws agree with its cdf, entropy and fit") {
  constexpr Index n = 20'000;
  for (const Copula& copula : moderate_copulas()) {
    INFO(copula.spec());
    const std::vector<double> draws = copula.rvs(n, 5);
    for (const double u : {0.1, 0.6, 1.0}) {
      for (const double v : {0.1, 0.5, 0.9}) {
        double count = 0;
        for (Index i = 0; i < n; ++i) {
          count += draws[2 * i] <= u && draws[2 * i + 1] <= v ? 1 : 0;
        }
        CHECK(std::abs(count / n - copula.cdf({u, v})[0]) < 3 / std::sqrt(n));
      }
    }
    const std::vector<double> logs = copula.log_pdf(draws);
    const double entropy = JointCopula({Uniform(0, 1), Uniform(0, 1)}, copula).entropy();
    CHECK(std::abs(std::accumulate(logs.begin(), logs.end(), 0.0) / n + entropy) < 0.06);
    CHECK(std::abs(theta_of(copula.fit(draws)) - theta_of(copula)) <
          0.25 + 0.05 * std::abs(theta_of(copula)));
  }
}

TEST_CASE("draws that round onto a negative Clayton's edge keep the law of their log density") {
  constexpr Index n = 20'000;
  for (const double theta : {-0.6, -0.9, -0.99}) {
    CAPTURE(theta);
    const JointCopula joint({Normal(0, 1), Gamma(3)}, Clayton(theta));
    const std::vector<double> logs = joint.log_pdf(joint.rvs(n, 3));
    const double deviation = 2 - theta / (1 + theta);
    CHECK(std::abs(std::accumulate(logs.begin(), logs.end(), 0.0) / n + joint.entropy()) <
          4 * deviation / std::sqrt(n));
  }
  // These marginals round by far more than the copula does.
  const JointCopula coarse({Lognormal(1e-8), Weibull(1e7)}, Clayton(-0.95));
  const Estimate tv =
      estimate(Divergence::tv(), coarse, coarse.with_parameters({{"copula", Frank(1)}}),
               {.method = Method::mc, .n_samples = n, .seed = 1});
  CHECK(std::isfinite(tv.value()));
}

TEST_CASE("copulas give no NaN at the ends of their ranges") {
  for (const Copula& copula :
       std::vector<Copula>{Clayton(-0.999999), Clayton(5e-324), Clayton(1e308), Frank(-1e308),
                           Frank(5e-324), Frank(1e308), Gumbel(1), Gumbel(1e308)}) {
    INFO(copula.spec());
    const JointCopula joint({Normal(0, 1), Exponential(0, 1)}, copula);
    const std::vector<double> draws = joint.rvs(1000, 1);
    CHECK(std::all_of(draws.begin(), draws.end(), [](double x) { return std::isfinite(x); }));
    CHECK(std::isfinite(joint.entropy()));
    for (const double x : {-HUGE_VAL, -1e100, 0.0, 50.0, HUGE_VAL}) {
      for (const double y : {-1.0, 0.0, 1.0, 1e300, HUGE_VAL}) {
        CHECK(joint.log_pdf({x, y})[0] < HUGE_VAL);
        CHECK(joint.cdf({x, y})[0] >= 0);
      }
    }
  }
}

TEST_CASE("a copula joint fits what is not held") {
  const std::vector<double> data =
      JointCopula({Normal(1, 2), Normal(0, 3)}, Gumbel(2)).rvs(5000, 2);
  const JointCopula start({Normal(0, 1), Normal(0, 1)}, Gumbel(5));
  CHECK(theta_of(start.fit(data).get_parameters().at("copula").copula()) == near(2, 0.1));
  const FitOptions held{.fixed = std::vector<std::string>{"copula.theta"}};
  CHECK(theta_of(start.fit(data, held).get_parameters().at("copula").copula()) == 5);
}

TEST_CASE("copulas refuse bad input by name") {
  CHECK_REFUSES(Clayton(-1), "clayton: theta");
  CHECK_REFUSES(Frank(0), "frank: theta");
  CHECK_REFUSES(Gumbel(2).with_parameters({{"theta", 0.5}}), "gumbel: theta");
  CHECK_REFUSES(parse_distribution("joint_copula([normal, normal], gumble(2))"), "gumbel");
  CHECK_REFUSES(parse_distribution("joint_copula([normal], frank(2))"), "two or more");
  CHECK_REFUSES(Frank(1).fit({0.2, 0.2, 0.7, 0.7}), "no maximum");
  CHECK_REFUSES(Frank(1).fit({0.2, 0.2, 0.7, 1.5}), "between 0 and 1");
}

}  // namespace
}  // namespace relent::test
