// Long runs of mc on normal or discrete pairs, which draw log ratios and no points.
#include <doctest/doctest.h>

#include <cmath>
#include <relent/relent.hpp>
#include <utility>
#include <vector>

namespace relent::test {
namespace {

/// Compares with another method, and the spread with that of a run so short that it draws points.
void check_long_run(const Divergence& divergence, const AnyDistribution& p,
                    const AnyDistribution& q) {
  CAPTURE(divergence.name());
  CAPTURE(p.spec());
  const auto by_mc = [&](Index n_samples) {
    return estimate(divergence, p, q, {.method = Method::mc, .n_samples = n_samples, .seed = 1});
  };
  const Estimate truth = estimate(divergence, p, q, {.seed = 2});
  const Estimate found = by_mc(16 * 16'001);
  CHECK(std::abs(found.value() - truth.value()) <
        6 * std::hypot(found.std_error(), truth.std_error()));
  CHECK(4 * found.std_error() / by_mc(16'001).std_error() == doctest::Approx(1).epsilon(0.1));
}

TEST_CASE("the log ratios of normal and of discrete pairs have the right distribution") {
  const Matrix full{{2, 0.9, -0.5}, {0.9, 1, 0.1}, {-0.5, 0.1, 3}};
  const Matrix other{{1, -0.3, 0.2}, {-0.3, 2, 0.8}, {0.2, 0.8, 1.5}};
  const std::vector<std::pair<AnyDistribution, AnyDistribution>> pairs{
      {Normal(0, 1), Normal(1, 2)},
      {Normal(1e9, 1e-3), Normal(1e9 + 1e-3, 2e-3)},
      // The variances of these two are not doubles.
      {Normal(0, 1e-170), Normal(1e-170, 2e-170)},
      {Normal(0, 1e170), Normal(1e170, 2e170)},
      {MultivariateNormal({1, 0, -1}, full), MultivariateNormal({0, 0.5, 0}, other)},
      {JointIndependent({Normal(0, 1), Normal(1, 2), Normal(0, 0.7)}),
       MultivariateNormal({0, 0, 0}, full)},
      {MultivariateNormal(std::vector(21, 0.1), 1.0),
       MultivariateNormal(std::vector(21, 0.0), 1.3)},
      {Poisson(20, 5), Poisson(27)},
      {Poisson(1e9), Poisson(1.00003e9)},
      {Categorical({0.2, 0, 0.7, 0.1}), Binomial(4, 0.4)},
      {Mixture({0.3, 0.7}, {Poisson(3), Binomial(40, 0.5)}), NegativeBinomial(2, 0.1)}};
  for (const auto& [p, q] : pairs) {
    for (const Divergence& divergence : {Divergence::kl(), Divergence::js(0.3), Divergence::tv()}) {
      check_long_run(divergence, p, q);
    }
  }
}

}  // namespace
}  // namespace relent::test
