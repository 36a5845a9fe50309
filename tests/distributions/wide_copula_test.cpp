// Gaussian and t copulas, and copulas of more than two coordinates.
#include <bit>
#include <cmath>
#include <relent/relent.hpp>

#include "math/constants.hpp"
#include "support/checks.hpp"
#include "support/samples.hpp"

namespace relent::test {
namespace {

using detail::infinity;

std::vector<AnyDistribution> assorted(Index count) {
  const std::array<AnyDistribution, 4> kinds{Gamma(2.5), Triangular(0.3), GumbelR(1, 2),
                                             Truncated(Weibull(1.5), 0.5, 3)};
  std::vector<AnyDistribution> marginals;
  for (Index c = 0; c < count; ++c) {
    marginals.push_back(kinds[c % 4]);
  }
  return marginals;
}

TEST_CASE("KL from a Gaussian copula joint to its marginals is -log det / 2, by every method") {
  for (const Index d : {4, 50}) {
    Matrix corr(d, std::vector<double>(d));
    for (Index k = 0; k < d * d; ++k) {
      corr[k / d][k % d] = std::pow(0.5, std::abs(k / d - k % d));
    }
    const JointCopula joint(assorted(d), GaussianCopula(corr));
    const JointIndependent product(assorted(d));
    const double right = -0.5 * static_cast<double>(d - 1) * std::log(0.75);
    CHECK(kl_divergence(joint, product).value() == near(right, 1e-12));
    for (const Method method : {Method::mc, Method::cv, Method::qmc}) {
      check_finds(kl_divergence(joint, product, {.method = method, .n_samples = 8192, .seed = 1}),
                  right, 0.03 * right);
    }
  }
}

TEST_CASE("normal and t marginals under their own copulas are the multivariate families") {
  const Matrix corr{{1, 0.5, -0.2}, {0.5, 1, 0.3}, {-0.2, 0.3, 1}};
  for (const double df : {0.5, 4.0, infinity}) {
    const JointCopula joint({StudentT(df), StudentT(df), StudentT(df)}, TCopula(corr, df));
    const MultivariateT right({0, 0, 0}, corr, df);
    for (const std::vector<double>& x : Matrix{{0.1, -2, 1}, {30, 5, -7}, {-1e5, 0, 1e4}}) {
      CHECK(joint.log_pdf(x)[0] == near(right.log_pdf(x)[0], 1e-11));
    }
  }
  // A normal's tail there is e^-5000, so the t's coordinate overflows.
  CHECK(std::isfinite(
      JointCopula({Normal(), Normal()}, TCopula(0.5, 3)).log_pdf(std::vector{100.0, 1.0})[0]));
}

TEST_CASE(
    "an Archimedean density is the derivative of its cdf, whose margin is the bivariate one") {
  for (const Copula& copula : std::vector<Copula>{Clayton(0.2), Clayton(4), Frank(0.5), Frank(9),
                                                  Gumbel(1), Gumbel(2.5)}) {
    INFO(copula.spec());
    const JointCopula cube(std::vector<AnyDistribution>(4, Uniform()), copula);
    CHECK(cube.cdf(std::vector{0.3, 1.0, 0.8, 1.0})[0] ==
          near(copula.cdf(std::vector{0.3, 0.8})[0], 1e-12));
    const std::vector<double> u{0.4, 0.55, 0.3, 0.6};
    constexpr double step = 2e-3;
    double difference = 0;
    for (unsigned corner = 0; corner < 16; ++corner) {
      std::vector<double> at = u;
      for (unsigned c = 0; c < 4; ++c) {
        at[c] += (corner >> c) % 2 == 0 ? step : -step;
      }
      difference += (std::popcount(corner) % 2 == 0 ? 1 : -1) * cube.cdf(at)[0];
    }
    CHECK(difference / std::pow(2 * step, 4) == near(cube.pdf(u)[0], 2e-3));
    const std::vector<double> x = cube.rvs(40'000, 1);
    double share = 0;
    for (std::size_t i = 0; i < x.size(); i += 4) {
      share += std::equal(u.begin(), u.end(), &x[i], std::greater()) ? 1 / 40'000.0 : 0;
    }
    CHECK(std::abs(share - cube.cdf(u)[0]) < 0.015);
  }
}

TEST_CASE("tail dependence makes chi-square from independence infinite in any dimension") {
  const std::vector<AnyDistribution> normals(3, Normal());
  for (const Copula& copula : std::vector<Copula>{TCopula(0.2, 5), Clayton(1), Gumbel(1.5)}) {
    CHECK(estimate(Divergence::chi2(), JointCopula(normals, copula), JointIndependent(normals))
              .value() == infinity);
  }
}

TEST_CASE("a bad correlation matrix or a negative dependence is refused by name") {
  CHECK_REFUSES(GaussianCopula(Matrix{{1, 2}, {2, 1}}),
                "gaussian_copula: corr must be positive definite");
  CHECK_REFUSES(GaussianCopula(Matrix{{1, 0.2}, {0.3, 1}}), "corr must be symmetric");
  CHECK_REFUSES(TCopula(Matrix{{2, 0}, {0, 1}}, 3), "diagonal of corr");
  CHECK_REFUSES(JointCopula(assorted(3), GaussianCopula(Matrix{{1, 0}, {0, 1}})),
                "each of the 3 marginals");
  CHECK_REFUSES(JointCopula(assorted(3), GaussianCopula(-0.6)), "corr must be above -0.5");
  CHECK_REFUSES(JointCopula(assorted(3), Frank(-1)), "theta must be positive");
}

}  // namespace
}  // namespace relent::test
