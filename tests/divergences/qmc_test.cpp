// The replicates of qmc, and its strata on pairs that are hard to cover.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <relent/relent.hpp>
#include <vector>

namespace relent::test {
namespace {

/// Has the density 1/2 on [0, 0.4) and 4/3 on [0.4, 1], and declares nothing about itself.
class Step final : public DistributionContinuous1D {
 public:
  void draw(RandomStream& stream, Points& out) const override {
    stream.uniform(out.values());
    for (double& x : out.values()) {
      x = x < 0.2 ? 2 * x : 0.25 + 0.75 * x;
    }
  }
  void log_density(const Points& points, std::span<double> out) const override {
    std::transform(points.values().begin(), points.values().end(), out.begin(), [](double x) {
      return x < 0 || x > 1 ? -HUGE_VAL : std::log(x < 0.4 ? 0.5 : 4.0 / 3);
    });
  }
};

/// The masses 2^-(k + 1) from 0 on.
class Halving final : public DistributionDiscrete1D {
 public:
  void draw(RandomStream& stream, Points& out) const override {
    for (double& k : out.values()) {
      k = std::floor(-std::log2(stream.uniform()));
    }
  }
  void log_density(const Points& points, std::span<double> out) const override {
    std::transform(points.values().begin(), points.values().end(), out.begin(),
                   [](double k) { return k < 0 ? -HUGE_VAL : -(k + 1) * std::log(2); });
  }
};

EstimateOptions qmc(Index n_samples) {
  return {.method = Method::qmc, .n_samples = n_samples, .seed = 5};
}

void check_against_quadrature(const Divergence& divergence, const Side& p, const Side& q) {
  const Estimate truth = estimate(divergence, p, q, {.method = Method::quadrature});
  const Estimate got = estimate(divergence, p, q, qmc(65536));
  INFO(divergence.name(), " ", got, " against ", truth);
  CHECK(got.method() == Method::qmc);
  CHECK(std::abs(got.value() - truth.value()) <= 8 * got.std_error() + truth.std_error());
  CHECK(got.std_error() < 1e-3 * truth.value());
}

}  // namespace

TEST_CASE("qmc gives the same bits on any number of threads") {
  const auto run = [](Index threads) {
    std::vector<double> numbers;
    const auto add = [&](const Side& p, const Side& q, EstimateOptions options) {
      options.threads = threads;
      const Estimate e = estimate(Divergence::js(0.3), p, q, options);
      numbers.insert(numbers.end(), {e.value(), e.std_error(), static_cast<double>(e.n_samples())});
    };
    add(Gamma(2.5), Lognormal(0.8), qmc(1'000'003));
    add(Poisson(3), Poisson(4), qmc(300'001));
    add(Gamma(2.5), Lognormal(0.8), {.method = Method::qmc, .seed = 1, .rtol = 1e-6});
    return numbers;
  };
  const std::vector<double> alone = run(1);
  CHECK(run(2) == alone);
  CHECK(run(7) == alone);
}

TEST_CASE("qmc takes the count asked for, and has no bias at any count") {
  const auto check = [](const AnyDistribution& p, const AnyDistribution& q) {
    const double truth = kl_divergence(p, q).value();
    for (const Index n_samples : {1, 2, 17, 70, 1000, 4097}) {
      CAPTURE(n_samples);
      CHECK(kl_divergence(p, q, qmc(n_samples)).n_samples() == n_samples);
      constexpr int times = 500;
      EstimateOptions options = qmc(n_samples);
      options.reduction = Reduction::none;
      double mean = 0;
      double mean_square = 0;
      for (const double value : kl_divergence(std::vector(times, p), q, options).values()) {
        mean += (value - truth) / times;
        mean_square += (value - truth) * (value - truth) / times;
      }
      CHECK(std::abs(mean) < 5 * std::sqrt((mean_square - mean * mean) / times));
    }
  };
  check(Normal(0, 1), Normal(1, 2));
  check(Poisson(3), Poisson(5));
}

TEST_CASE("qmc meets a tolerance, or says that it did not") {
  EstimateOptions options{.method = Method::qmc, .seed = 2, .rtol = 1e-6};
  const Estimate met = kl_divergence(Gamma(2.5), Lognormal(0.8), options);
  CHECK(met.warnings().empty());
  CHECK(met.interval().upper - met.value() <= 1e-6 * met.value());
  options.n_samples = 10'000;
  const Estimate capped = kl_divergence(Gamma(2.5), Lognormal(0.8), options);
  REQUIRE(capped.warnings().size() == 1);
  CHECK(capped.warnings()[0].code == "tolerance_not_met");
  CHECK(capped.n_samples() == 10'000);
}

TEST_CASE("a stopped qmc gives the estimate so far") {
  EstimateOptions options = qmc(100'000'000'000);
  options.progress = [](const Progress& /*progress*/) { return false; };
  const Estimate got = kl_divergence(Normal(0, 1), Normal(1, 2), options);
  CHECK(got.n_samples() < *options.n_samples);
  CHECK(got.std_error() < 1e-4);
  CHECK(std::abs(got.value() - (std::log(2) - 0.25)) < 1e-4);
}

TEST_CASE("qmc's error bar is honest at a jump that nothing declares") {
  const double truth = 0.2 * std::log(0.5) + 0.8 * std::log(4.0 / 3);
  EstimateOptions options = qmc(16384);
  options.reduction = Reduction::none;
  const std::vector<AnyDistribution> steps(200, Step());
  const Estimate got = kl_divergence(steps, Uniform(), options);
  CHECK(got.method() == Method::qmc);
  int covered = 0;
  for (const Interval interval : got.intervals()) {
    CHECK(interval.lower < interval.upper);
    covered += interval.lower <= truth && truth <= interval.upper ? 1 : 0;
  }
  CHECK(covered >= 170);
}

TEST_CASE("qmc counts the part of an integral that lies where a log density overflows") {
  check_against_quadrature(Divergence::kl(), Pareto(1.01), Exponential());
  check_against_quadrature(Divergence::kl(), StudentT(2.01), Normal());
  check_against_quadrature(Divergence::kl(), Pareto(1.05), Exponential());
  check_against_quadrature(Divergence::kl(), StudentT(2.1), Normal());
}

/// Round normals in `dimension` coordinates, with these means in the first.
Mixture normals_along_an_axis(const std::vector<double>& weights, const std::vector<double>& means,
                              Index dimension, double variance) {
  std::vector<AnyDistribution> components;
  for (const double mean : means) {
    std::vector<double> centre(dimension);
    centre[0] = mean;
    components.emplace_back(MultivariateNormal(centre, variance));
  }
  return {weights, components};
}

TEST_CASE("KL between mixtures samples only what their components' closed forms leave") {
  for (const double spacing : {0.5, 3.0, 30.0}) {
    const auto pair = [&](Index dimension) {
      return std::array{
          normals_along_an_axis({0.001, 0.3, 0.699}, {-spacing, 0, spacing}, dimension, 1),
          normals_along_an_axis({0.5, 0.5}, {0.2, spacing}, dimension, 1.5)};
    };
    const double truth =
        kl_divergence(pair(1)[0], pair(1)[1]).value() + 49 * (std::log(1.5) - 1.0 / 3) / 2;
    for (const Index n_samples : {5001, 200'000}) {
      const Estimate found =
          kl_divergence(pair(50)[0], pair(50)[1], {.n_samples = n_samples, .seed = 1});
      CHECK(found.warnings().empty());
      CHECK(std::abs(found.value() - truth) < 6 * found.std_error());
      // Independent draws have a deviation above 1.6.
      CHECK(found.std_error() < 0.1 / std::sqrt(n_samples));
    }
  }
}

/// The covariances are 0.9^|i - j|, and the components differ only along its middle column, which
/// has length 1 in standard units. So a divergence is the same in every dimension.
Mixture normals_along_a_slant(const std::vector<std::array<double, 2>>& means_and_variances,
                              Index dimension) {
  const auto correlation = [](Index i, Index j) { return std::pow(0.9, std::abs(i - j)); };
  std::vector<AnyDistribution> components;
  for (const auto& [mean, variance] : means_and_variances) {
    std::vector<double> centre(dimension);
    Matrix covariance(dimension, centre);
    for (Index i = 0; i < dimension; ++i) {
      centre[i] = mean * correlation(i, dimension / 2);
      for (Index j = 0; j < dimension; ++j) {
        covariance[i][j] = correlation(i, j) + (variance - 1) * (correlation(i, dimension / 2) *
                                                                 correlation(j, dimension / 2));
      }
    }
    components.emplace_back(MultivariateNormal(centre, covariance));
  }
  return {std::vector(components.size(), 1 / static_cast<double>(components.size())), components};
}

TEST_CASE("KL between mixtures of correlated normals is right with any number of reflections") {
  const auto between = [](Index dimension, const EstimateOptions& options) {
    return kl_divergence(normals_along_a_slant({{-1, 0.5}, {0.5, 2}}, dimension),
                         normals_along_a_slant({{-2, 1}, {0, 3}, {2, 0.7}}, dimension), options);
  };
  const double truth = between(1, {}).value();
  for (const Index dimension : {13, 14, 23, 31, 50, 67}) {
    CAPTURE(dimension);
    const Estimate found = between(dimension, {.n_samples = 20'001, .seed = 1, .threads = 2});
    CHECK(std::abs(found.value() - truth) < 6 * found.std_error());
    CHECK(found.std_error() < 0.01 * truth);
    CHECK(between(dimension, {.n_samples = 20'001, .seed = 1, .threads = 1}).value() ==
          found.value());
  }
}

TEST_CASE("qmc finds the integrand wherever it lies") {
  check_against_quadrature(Divergence::renyi(0.5), Normal(0, 1), Normal(300, 1));
  check_against_quadrature(Divergence::renyi(5), Normal(0, 1), Normal(10, 1));
  check_against_quadrature(Divergence::renyi(0.5), Poisson(10), Poisson(1e5));
  check_against_quadrature(Divergence::kl(), Poisson(1e12), Poisson(1.000001e12));
  check_against_quadrature(Divergence::kl(), Normal(1e6, 1e-6), Cauchy());
  check_against_quadrature(Divergence::kl(), Gamma(0.002), Gamma(0.003));
  check_against_quadrature(Divergence::kl(), Poisson(2), Halving());
  check_against_quadrature(Divergence::f_divergence("square", [](double r) { return r * r; }),
                           Laplace(), Logistic());

  std::vector<double> spiked(10'000, 0.95 / 9999);
  spiked[1234] = 0.05;
  check_against_quadrature(Divergence::kl(), Categorical(spiked),
                           Categorical(std::vector(10'000, 1e-4)));
}

}  // namespace relent::test
