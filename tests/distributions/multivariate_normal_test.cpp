#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "distributions/closed_forms/closed_forms.hpp"
#include "distributions/model/model.hpp"
#include "distributions/parameter_ranges.hpp"
#include "math/constants.hpp"
#include "relent/multivariate.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

using detail::Access;
using detail::infinity;
using Vector = std::vector<double>;

/// The covariance with these deviations and the correlations rho^|i - j|.
Matrix autoregressive(const Vector& deviations, double rho) {
  const Index size = std::ssize(deviations);
  Matrix cov(size, Vector(size));
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      cov[i][j] = deviations[i] * deviations[j] * std::pow(rho, std::abs(i - j));
    }
  }
  return cov;
}

MultivariateNormal equicorrelated(Index size, double rho) {
  Matrix cov(size, Vector(size, rho));
  for (Index i = 0; i < size; ++i) {
    cov[i][i] = 1;
  }
  return MultivariateNormal(Vector(size), cov);
}

double kl_of(const AnyDistribution& p, const AnyDistribution& q) {
  return detail::closed_form_kl(Access::model(p), Access::model(q)).value_or(-1);
}

double affinity_of(const AnyDistribution& p, const AnyDistribution& q, double alpha) {
  return detail::closed_form_log_affinity(Access::model(p), Access::model(q), alpha)
      .value_or(detail::not_a_number);
}

TEST_CASE("a multivariate normal's density is that of its chain of conditionals") {
  for_each_target([] {
    for (const Index size : {2, 3, 4, 5, 9, 20, 67}) {
      const MultivariateNormal chain(Vector(size, 1), autoregressive(Vector(size, 1), 0.6));
      const Vector x = chain.rvs(37, 1);
      const Vector log_pdf = chain.log_pdf(x);
      for (Index k = 0; k < 37; ++k) {
        const double* point = &x[k * size];
        double expected = -0.5 * std::pow(point[0] - 1, 2) - detail::log_sqrt_two_pi;
        for (Index i = 1; i < size; ++i) {
          const double z = (point[i] - 1 - 0.6 * (point[i - 1] - 1)) / 0.8;
          expected -= 0.5 * z * z + std::log(0.8) + detail::log_sqrt_two_pi;
        }
        CHECK(log_pdf[k] == near(expected, 1e-13));
      }
    }
  });
}

TEST_CASE("a bad covariance is refused by name") {
  const Vector mean{0, 0};
  CHECK_REFUSES(MultivariateNormal(mean, Matrix{{1, 0.5}, {0.4, 1}}),
                "symmetric, but cov[0][1] is 0.5 and cov[1][0] is 0.4");
  CHECK_REFUSES(MultivariateNormal(mean, Matrix{{1, 2}, {2, 1}}), "positive definite");
  CHECK_REFUSES(MultivariateNormal(mean, Matrix{{0.1, 0.3}, {0.3, 0.9}}), "positive definite");
  CHECK_REFUSES(MultivariateNormal(mean, Matrix{{1, 0}, {0, -1}}), "cov[1][1] is -1");
  CHECK_REFUSES(MultivariateNormal(mean, Matrix{{1, infinity}, {0, 1}}),
                "cov[0][1] must be finite");
  CHECK_REFUSES(MultivariateNormal(mean, Matrix{{1, 0}, {0}}), "cov[1] must have as many");
  CHECK_REFUSES(MultivariateNormal(mean, Matrix{{1, 0}}), "which is 2, but it has 1");
  CHECK_REFUSES(MultivariateNormal(mean, Vector{1, 2, 3}), "which is 2, but it has 3");
  CHECK_REFUSES(MultivariateNormal(mean, Vector{1, 0}), "cov[1] must be positive");
  CHECK_REFUSES(MultivariateNormal(Vector{0, infinity}), "mean[1] must be finite");
  CHECK_REFUSES(MultivariateNormal(Vector{}), "length of mean must be at least 1");
  CHECK_REFUSES(MultivariateNormal(Vector(limits::dimension + 1)), "limit of 10000");
}

TEST_CASE("closed forms of multivariate normals agree with mpmath") {
  const Matrix cov{{2, 0.5, -0.25}, {0.5, 1, 0.125}, {-0.25, 0.125, 3}};
  Matrix nudged = cov;
  nudged[0][0] += 0x1p-30;
  nudged[2][1] = nudged[1][2] += 0x1p-31;
  const MultivariateNormal p({0, 1, 2}, cov);
  const MultivariateNormal close({0, 1, 2}, nudged);
  const MultivariateNormal far({1, 0, -1}, {1.5, 2, 2.5});
  CHECK(kl_of(p, p) == 0);
  CHECK(kl_of(p, close) == near(1.0909945599636906e-19, 1e-12));
  CHECK(affinity_of(p, close, 0.25) == near(-2.0456148002574057e-20, 1e-12));
  CHECK(affinity_of(p, close, 3) == near(6.545967357004666e-19, 1e-12));
  CHECK(kl_of(p, far) == near(2.5903862477588966, 1e-13));
  CHECK(affinity_of(p, far, 0.25) == near(-0.469758677507288, 1e-13));
  CHECK(affinity_of(p, far, 2.5) == near(18.033300542050732, 1e-12));
  CHECK(affinity_of(p, far, 10) == infinity);

  const MultivariateNormal round(Vector(limits::dimension), 2);
  const MultivariateNormal wider(Vector(limits::dimension), 2 + 0x1p-30);
  CHECK(kl_of(round, wider) == near(5.421010859061716e-16, 1e-12));
  CHECK(affinity_of(round, wider, 0.25) == near(-1.01643953631073e-16, 1e-12));
}

TEST_CASE("a multivariate normal's cdf keeps its relative accuracy in the tails") {
  for_each_target([] {
    // Sheppard's formula, and the chance that one of six exchangeable variables is the greatest.
    for (const double rho : {-0.999999, -0.9, 0.3, 0.999}) {
      CHECK(equicorrelated(2, rho).cdf({0, 0})[0] == near(std::acos(-rho) / 2 / detail::pi, 2e-5));
    }
    CHECK(equicorrelated(5, 0.5).cdf(Vector(5))[0] == near(1.0 / 6, 1e-4));
  });
  // By mpmath, as integrals over the common factor.
  CHECK(equicorrelated(2, 0.5).cdf({-20, -20})[0] == near(1.5766816531452326e-119, 2e-5));
  CHECK(equicorrelated(10, 0.5).cdf(Vector(10, -8))[0] == near(1.1340548758468552e-31, 1e-3));
  CHECK(equicorrelated(3, 0.5).cdf({0, infinity, 0})[0] == near(1.0 / 3, 2e-5));
  CHECK(equicorrelated(2, 0.5).cdf({-infinity, 1, infinity, infinity}) == Vector{0, 1});
  CHECK(equicorrelated(2, -0.999999).cdf({-5, -5})[0] == 0);
  CHECK(MultivariateNormal({1, 2, 3}, 4).cdf({1, 2, 3})[0] == near(0.125, 1e-15));
}

TEST_CASE("a fitted multivariate normal keeps the form of its covariance") {
  const Vector data{0, 0, 2, 2, 4, 10, 2, 4};
  const auto fitted = [&](const ParameterValue& cov, const FitOptions& options = {}) {
    return MultivariateNormal({0, 0}, cov).fit(data, options).spec();
  };
  const Matrix identity{{1, 0}, {0, 1}};
  CHECK(fitted(identity) == "multivariate_normal(mean=[2, 4], cov=[[2, 5], [5, 14]])");
  CHECK(fitted(Vector{1, 1}) == "multivariate_normal(mean=[2, 4], cov=[2, 14])");
  CHECK(fitted(1) == "multivariate_normal(mean=[2, 4], cov=8)");
  CHECK(fitted(3, {{{"cov"}}}) == "multivariate_normal(mean=[2, 4], cov=3)");
  CHECK(fitted(identity, {{{"mean"}}}) ==
        "multivariate_normal(mean=[0, 0], cov=[[6, 13], [13, 30]])");
  CHECK_REFUSES(MultivariateNormal({0, 0}, identity).fit({1, 2, 3, 5}), "must be at least 3");
  CHECK_REFUSES(MultivariateNormal({0, 0}, identity).fit({1, 2, 2, 4, 4, 8}), "no spread");
}

}  // namespace

std::vector<detail::Arguments> multivariate_normal_arguments(RandomStream& stream) {
  std::vector<detail::Arguments> sets{{Vector{0, 1}, 2}, {Vector{3}, 0.5}};
  for (const Index size : {2, 3, 7, 20}) {
    const double range = size == 20 ? 10 : 1e100;
    Vector mean(size);
    Vector deviations(size);
    for (Index i = 0; i < size; ++i) {
      deviations[i] = log_uniform(1 / range, range, stream);
      mean[i] = deviations[i] * log_uniform(1e-3, size == 3 ? 1e11 : 10, stream);
    }
    sets.push_back({mean, autoregressive(deviations, log_uniform(1e-6, 1.9, stream) - 1)});
    for (double& deviation : deviations) {
      deviation *= deviation;
    }
    sets.push_back({mean, deviations});
  }
  return sets;
}

}  // namespace relent::test
