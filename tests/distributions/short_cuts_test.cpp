// Each short cut that speed asks for gives the answer of the long way.
#include <array>
#include <cmath>
#include <numeric>
#include <relent/relent.hpp>

#include "distributions/model/model.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

TEST_CASE("the entropy of many components is that of the same mixture in two halves") {
  for (const double spread : {1.0, 30.0, 1e4}) {
    RandomStream stream(1);
    std::array<std::vector<AnyDistribution>, 2> halves;
    std::vector<AnyDistribution> all;
    for (int k = 0; k < 60; ++k) {
      const double loc = spread * stream.uniform();
      const double scale = std::exp(-3 * stream.uniform());
      all.push_back(k % 20 == 0  ? AnyDistribution(StudentT(3, loc, scale))
                    : k % 7 == 0 ? AnyDistribution(Gamma(0.7, loc, scale))
                                 : Normal(loc, scale));
      halves[k / 30].push_back(all.back());
    }
    const std::vector<double> even(30, 1.0 / 30);
    const Mixture nested({0.5, 0.5}, {Mixture(even, halves[0]), Mixture(even, halves[1])});
    CHECK(Mixture(std::vector(60, 1.0 / 60), all).entropy() == near(nested.entropy(), 1e-11));
  }
}

TEST_CASE("two normals fit the draws of one at least as well as one does") {
  const std::vector<double> x = Normal().rvs(100'000, 1);
  const auto total = [&](const AnyDistribution& start) {
    const std::vector<double> logs = start.fit(x).log_pdf(x);
    return std::accumulate(logs.begin(), logs.end(), 0.0);
  };
  CHECK(total(Mixture({0.5, 0.5}, {Normal(), Normal()})) > total(Normal()) - 0.05);
}

TEST_CASE("draws that are grouped by component keep their digits, and give the right divergence") {
  // The components' points have the three forms, in both orders.
  const std::vector<AnyDistribution> parts{Normal(3), Gamma(0.002), Normal(1e17), Normal(-5)};
  const Mixture p({0.1, 0.2, 0.3, 0.4}, parts);
  const Mixture q({0.4, 0.3, 0.2, 0.1}, parts);
  const Estimate sampled =
      kl_divergence(p, q, {.method = Method::mc, .n_samples = 100'000, .seed = 1});
  CHECK(sampled.std_error() < 0.01);
  CHECK(std::abs(sampled.value() - kl_divergence(p, q).value()) < 6 * sampled.std_error());
}

TEST_CASE("a list shares the items that it repeats, and no others") {
  const Side side = parse_side("[normal(1), normal(1), normal(1, 2), normal(1, 2), normal(1)]");
  std::vector<double> variances;
  for (const AnyDistribution& item : side.distributions()) {
    variances.push_back(item.moments().variance);
  }
  CHECK(variances == std::vector<double>{1, 1, 4, 4, 1});
  CHECK(&detail::Access::model(side.distributions()[0]) ==
        &detail::Access::model(side.distributions()[1]));
}

TEST_CASE("a sampler's own log densities are those of its draws") {
  for (const char* spec :
       {"weibull(1.8, 2, 3)", "weibull(0.01)", "weibull(40)", "truncated(weibull(1.8), 0.5, 3)",
        "truncated(poisson(3), 2, 5)", "multivariate_normal([1, 2], [3, 4])",
        "multivariate_normal([1, 2e17, 3], [[1, 0.5, 0], [0.5, 2, 1], [0, 1, 3]])"}) {
    const AnyDistribution distribution = parse_distribution(spec);
    detail::PointBuffer buffer(distribution.dimension());
    Points points = buffer.first(37);
    RandomStream stream(1);
    detail::Batch known;
    std::vector<double> measured(37);
    detail::Access::model(distribution).draw_with_log_density(stream, points, known);
    distribution.log_density(points, measured);
    for (std::size_t i = 0; i < measured.size(); ++i) {
      CHECK(known[i] == doctest::Approx(measured[i]).epsilon(1e-12));
    }
  }
}

}  // namespace
}  // namespace relent::test
