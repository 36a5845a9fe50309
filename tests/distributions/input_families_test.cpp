// The families that engineering input models add to the textbook ones.
#include <cmath>
#include <relent/relent.hpp>

#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {

using detail::Arguments;
using detail::infinity;

std::vector<Arguments> generalized_pareto_arguments(RandomStream& stream) {
  return with_placements({{0.2},
                          {0},
                          {-0.3},
                          {1e-9},
                          {-log_uniform(1e-9, 0.4, stream)},
                          {log_uniform(0.01, 30, stream)},
                          {-3},
                          {0.1}},
                         stream);
}

std::vector<Arguments> log_uniform_arguments(RandomStream& stream) {
  const double a = log_uniform(1e-3, 1e3, stream);
  return with_placements({{0.5, 20},
                          {a, a * 1.001},
                          {1e-100, 1e100},
                          {a, a * log_uniform(2, 1e9, stream)},
                          {1, 3},
                          {a, 9 * a},
                          {1, 10},
                          {1, 2}},
                         stream);
}

std::vector<Arguments> skew_normal_arguments(RandomStream& stream) {
  // With a smaller shape, rounding hides that log Φ(a t) levels off, and the law of tails fails it.
  return with_placements({{3},
                          {0},
                          {-2},
                          {log_uniform(1e-3, 1, stream)},
                          {-log_uniform(1, 1e4, stream)},
                          {1e6},
                          {4},
                          {-4}},
                         stream);
}

std::vector<Arguments> triangular_arguments(RandomStream& stream) {
  return with_placements(
      {{0.3}, {0}, {1}, {stream.uniform()}, {0.5}, {1e-9}, {1 - 1e-9}, {stream.uniform()}}, stream);
}

std::vector<Arguments> multivariate_t_arguments(RandomStream& stream) {
  using List = std::vector<double>;
  return {{List{1, -2, 3}, Matrix{{2, 1, 0}, {1, 3, -1}, {0, -1, 1}}, 12},
          {List{1e9, 0}, List{1e-6, 1e6}, log_uniform(0.01, 1e9, stream)},
          {List(20), 2, 0.5},
          {List{0, 0}, 1, infinity}};
}

namespace {

TEST_CASE("closed forms of renamed and mapped families agree with quadrature") {
  for (const std::array<std::string, 2>& specs : std::vector<std::array<std::string, 2>>{
           {"gumbel_r(1, 2)", "gumbel_r(0, 2)"},
           {"gumbel_l(1, 2)", "gumbel_l(0, 2)"},
           {"half_normal", "truncated_normal(0, inf, 0, 2)"},
           {"inverse_gamma(3, 1, 2)", "inverse_gamma(2, 1, 1.5)"},
           {"bernoulli(0.2)", "binomial(1, 0.6)"},
           {"geometric(0.3)", "geometric(0.2)"},
           {"negative_binomial(2.5, 0.3)", "negative_binomial(2.5, 0.35)"},
           {"t(inf, 1)", "normal"},
           {"affine(gamma(3), 1, -2)", "affine(gamma(2), 1, -2)"}}) {
    INFO(specs[0]);
    const std::array pair{parse_distribution(specs[0]), parse_distribution(specs[1])};
    for (const Divergence& divergence :
         {Divergence::kl(), Divergence::renyi(0.3), Divergence::chi2()}) {
      const auto by = [&](Method method) {
        return estimate(divergence, pair[0], pair[1], {.method = method}).value();
      };
      CHECK(by(Method::exact) == near(by(Method::quadrature), 1e-9));
    }
  }
  CHECK(kl_divergence(LogUniform(2, 4), LogUniform(1, 8), {.method = Method::exact}).value() ==
        near(std::log(3), 1e-14));
}

TEST_CASE("a multivariate t has its density, cdf and covariance") {
  const MultivariateT t({1, 0}, Matrix{{4, 1}, {1, 1}}, 3);
  // The squared distance of (3, 2) is 4, and the determinant is 3.
  CHECK(t.pdf(std::vector{3.0, 2.0})[0] ==
        near(std::pow(1 + 4.0 / 3, -2.5) / (2 * detail::pi * std::sqrt(3)), 1e-13));
  CHECK(t.log_pdf(std::vector{1e200, 0.0})[0] - t.log_pdf(std::vector{1e100, 0.0})[0] ==
        near(-500 * std::log(10), 1e-13));
  // Any elliptical law has 1/4 + asin(r) / 2π below its centre.
  CHECK(t.cdf(std::vector{1.0, 0.0})[0] == near(1.0 / 3, 1e-5));
  CHECK(t.cdf(std::vector{4.0, infinity})[0] == near(StudentT(3).cdf(1.5), 1e-5));
  CHECK(t.covariance() == Matrix{{12, 3}, {3, 3}});
  CHECK_REFUSES(MultivariateT({0, 0}, Matrix{{1, 2}, {2, 1}}),
                "multivariate_t: shape must be positive definite");
}

TEST_CASE("every kind of joint has the covariance of its draws") {
  for (const char* spec :
       {"dirichlet([1, 2, 3])", "multinomial(5, [0.2, 0.3, 0.5])",
        ("mixture([0.3, 0.7], [multivariate_normal([0, 3], [[1, 0.5], [0.5, 1]]), "
         "joint_independent([gamma(2), laplace])])"),
        "joint_independent([poisson(2), joint_copula([gamma(2), uniform], clayton(2))])",
        "joint_copula([gamma(4), beta(2, 3), normal], t_copula(-0.4, 4))"}) {
    INFO(std::string(spec));
    const AnyDistribution joint = parse_distribution(spec);
    const Index d = joint.dimension();
    const Matrix right = joint.covariance();
    const std::vector<double> x = joint.rvs(100'000, 1);
    for (Index i = 0; i < d; ++i) {
      for (Index j = 0; j < d; ++j) {
        const std::array means{joint.moments(i).mean, joint.moments(j).mean};
        double sum = 0;
        for (Index row = 0; row < 100'000; ++row) {
          sum += (x[row * d + i] - means[0]) * (x[row * d + j] - means[1]) / 100'000;
        }
        CHECK(std::abs(sum - right[i][j]) < 0.05 * std::sqrt(right[i][i] * right[j][j]));
      }
    }
  }
  const JointCopula lognormals({Lognormal(1), Lognormal(0.5)}, GaussianCopula(0.6));
  CHECK(lognormals.covariance()[0][1] == near(std::exp(0.625) * std::expm1(0.3), 1e-8));
}

TEST_CASE("specs that SciPy takes are taken, and near misses get a hint") {
  CHECK(parse_distribution("multivariate_normal(cov=[[2, 1], [1, 2]])").spec() ==
        "multivariate_normal(mean=[0, 0], cov=[[2, 1], [1, 2]])");
  CHECK(parse_distribution("t(inf, 1, 2)").log_pdf(0.5) == Normal(1, 2).log_pdf(0.5));
  CHECK_REFUSES(parse_distribution("gumbel(1, 2)"), "gumbel_r");
  CHECK(parse_fit("genextreme(0)", Sample(Normal().rvs(9, 1))).warnings.at(0).code ==
        "nothing_estimated");
}

TEST_CASE("log tails hold where the tails underflow") {
  CHECK(Normal().log_sf(1000) == near(-500007.8266948122, 1e-14));
  CHECK(Normal().log_cdf(10) == near(-7.619853024160527e-24, 1e-13));
  CHECK(Weibull(2).log_sf(100) == near(-1e4, 1e-13));
  CHECK(Geometric(0.5).log_sf(5000.5) == near(-5000 * std::log(2), 1e-13));
  CHECK(Mixture({0.5, 0.5}, {Exponential(), Normal()}).log_sf(2000) ==
        near(-2000 - std::log(2), 1e-13));
  CHECK(Exponential().isf(1e-300) == near(300 * std::log(10), 1e-14));
  CHECK_REFUSES(Dirichlet({1, 1}).sf(std::vector{0.5, 0.5}), "sf needs a univariate");
}

}  // namespace
}  // namespace relent::test
