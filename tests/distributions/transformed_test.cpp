// truncated and affine.
#include <cmath>
#include <relent/relent.hpp>

#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {

using detail::Arguments;
using detail::infinity;

std::vector<Arguments> truncated_arguments(RandomStream& stream) {
  const double far = log_uniform(40, 200, stream);
  return {{Weibull(1.5), 0.5, 3},
          {Normal(1, 2), far, infinity},
          {Gamma(log_uniform(0.01, 10, stream)), -infinity, 0.01},
          {Cauchy(), -1e-7, 1e-7},
          {Laplace(1), -3, 2},
          {StudentT(2.5), -infinity, -far},
          {Beta(0.5, 0.5, 0.1, 0.7), 0.3, infinity},
          {Poisson(3), far, infinity},
          {Binomial(1000, 0.4), 390, 395.5},
          {Categorical({0.2, 0, 0.5, 0.3}), 1, 9}};
}

std::vector<Arguments> affine_arguments(RandomStream& stream) {
  const double scale = log_uniform(1e-12, 1e12, stream);
  return {{Gamma(2.5), 10, -3},
          {Beta(0.01, 3), scale, -scale / 3},
          {Lognormal(0.7), -1e6 * scale, scale},
          {Weibull(2.5, 1, 2), 0.1, -0.3},
          {Normal(1e9, 1e-3), 0.1, 3},
          {Pareto(0.02), 0, -1e-290},
          {Poisson(7), 3, -1},
          {Categorical({0.25, 0, 0.25, 0.5}), -2, -1}};
}

namespace {

/// An exponential distribution with no more than the required hooks.
class Bare final : public DistributionContinuous1D {
 public:
  void draw(RandomStream& stream, Points& out) const override { Exponential().draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    Exponential().log_density(points, out);
  }
};

class BareCounts final : public DistributionDiscrete1D {
 public:
  void draw(RandomStream& stream, Points& out) const override { Poisson(4).draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    Poisson(4).log_density(points, out);
  }
};

TEST_CASE("a truncated normal is the family of that name, however far out") {
  for (const auto& [a, b] :
       {std::pair{-1.0, 2.0}, {8, infinity}, {-infinity, -60}, {500, 501}, {3, 3.0001}}) {
    const Truncated general(Normal(), a, b);
    const TruncatedNormal right(a, b);
    INFO(general.spec());
    for (const double p : {1e-6, 0.3, 0.99}) {
      CHECK(general.icdf(p) == near(right.icdf(p), 1e-12));
      CHECK(general.pdf(right.icdf(p)) == near(right.pdf(right.icdf(p)), 1e-9));
    }
    CHECK(general.moments().mean == near(right.moments().mean, 1e-11));
    CHECK(general.moments().variance == near(right.moments().variance, 1e-8));
    CHECK(general.entropy() == near(right.entropy(), 1e-8));
  }
}

TEST_CASE("a user's class needs no cdf to be truncated or moved") {
  for (const double edge : {0.5, 30.0, 2000.0}) {
    const Truncated tail(Bare(), edge);
    CHECK(tail.log_pdf(edge + 1) == near(-1, 1e-9));
    CHECK(tail.cdf(edge + 0.01) == near(-std::expm1(-0.01), 1e-9));
    CHECK(tail.icdf(0.9) == near(edge + std::log(10), 1e-9));
    check_finds(kl_divergence(tail, Exponential(edge, 2),
                              {.method = Method::mc, .n_samples = 20'000, .seed = 1}),
                std::log(2) - 0.5, 0.005);
  }
  CHECK(Truncated(BareCounts(), 2, 40).log_pdf(3) ==
        near(Truncated(Poisson(4), 2, 40).log_pdf(3), 1e-12));
  CHECK(Truncated(BareCounts(), 90).icdf(0.99) == Truncated(Poisson(4), 90).icdf(0.99));
  const Affine turned(Bare(), 1, -2);
  CHECK(turned.cdf(-3) == near(std::exp(-2), 1e-10));
  CHECK(kl_divergence(turned, Affine(Exponential(), 1, -4)).value() ==
        near(std::log(2) - 0.5, 1e-7));
}

TEST_CASE("a mixture keeps its rare components under both") {
  const Mixture spiked({1 - 1e-7, 1e-7}, {Normal(), Normal(2, 1e-9)});
  const double right = estimate(Divergence::chi2(), spiked, Normal()).value();
  CHECK(estimate(Divergence::chi2(), Affine(spiked, 1, -2), Normal(1, 2)).value() ==
        near(right, 1e-6));
  CHECK(estimate(Divergence::chi2(), Truncated(spiked, -40, 40), Normal()).value() ==
        near(right, 1e-6));
  CHECK(Truncated(Mixture({0.5, 0.5}, {Uniform(), Uniform(2, 1)}), 0.5, 9).cdf(1.5) ==
        near(1.0 / 3, 1e-14));
}

TEST_CASE("their tails decide what is infinite") {
  CHECK(kl_divergence(Truncated(Cauchy(), 0), Exponential()).value() == infinity);
  CHECK(kl_divergence(Affine(Levy(), 0, -1), Normal()).value() == infinity);
  CHECK(kl_divergence(Exponential(), Truncated(Exponential(), 0, 5)).value() == infinity);
  CHECK(kl_divergence(Truncated(Exponential(), 0, 5), Exponential()).value() ==
        near(-std::log1p(-std::exp(-5)), 1e-9));
  CHECK(Truncated(StudentT(1.5), 0).moments().variance == infinity);
}

TEST_CASE("bad arguments are refused by name") {
  CHECK_REFUSES(Truncated(Uniform(), 2, 3), "interval from lower = 2 to upper = 3 is empty");
  CHECK_REFUSES(Truncated(Poisson(1), 0.2, 0.8), "is empty");
  CHECK_REFUSES(Truncated(Dirichlet({1, 1}), 0, 1), "base must be univariate");
  CHECK_REFUSES(Affine(Poisson(1), 0, 2), "scale must be 1 or -1");
  std::string deep = "normal";
  for (int level = 0; level < 30; ++level) {
    deep.insert(0, "affine(").append(", 1, -1)");
  }
  CHECK(parse_distribution(deep).cdf(0) == near(0.5, 1e-12));
}

}  // namespace
}  // namespace relent::test
