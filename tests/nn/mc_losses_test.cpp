// The Monte Carlo losses, against closed forms and finite differences of quadrature.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "relent/composite.hpp"
#include "relent/discrete.hpp"
#include "relent/nn/bayesian.hpp"
#include "relent/nn/divergences.hpp"
#include "relent/nn/optimizers.hpp"
#include "support/checks.hpp"

namespace {

using namespace relent;
using Kl = nn::MCKullbackLeiblerDivergence;
using Js = nn::GeneralizedJensenShannonDivergence;
using Family = std::function<AnyDistribution(double loc, double scale)>;
/// The value, and the derivatives in mu and in rho.
using Triple = std::array<double, 3>;

struct Setting {
  double mu = 0.4;
  double rho = std::log(std::expm1(0.8));
  double prior_mu = 0;
  double prior_sigma = 1;
  DType dtype = DType::float64;
};

/// Weights that are all alike.
class Weights final : public nn::NormalBayesianLayer {
 public:
  Weights(Index count, const Setting& at)
      : NormalBayesianLayer({{"w", Shape{count}}}, {.prior_mu = at.prior_mu,
                                                    .prior_sigma = at.prior_sigma,
                                                    .posterior_mu_initial = {at.mu, 0},
                                                    .posterior_rho_initial = {at.rho, 0},
                                                    .dtype = at.dtype}) {}
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return x; }
  [[nodiscard]] std::string extra_repr() const override { return ""; }
  [[nodiscard]] const Parameter& mu() const { return posteriors()[0].mu; }
  [[nodiscard]] const Parameter& rho() const { return posteriors()[0].rho; }
};

/// A user's class, which declares neither its support nor its jumps.
class Disguised final : public DistributionContinuous1D {
 public:
  Disguised(const AnyDistribution& inner, bool has_slope) : inner_(inner), has_slope_(has_slope) {}
  void draw(RandomStream& stream, Points& out) const override { inner_.draw(stream, out); }
  void log_density(const Points& points, std::span<double> out) const override {
    inner_.log_density(points, out);
  }
  bool log_density_slope(const Points& points, std::span<double> out) const override {
    return has_slope_ && inner_.log_density_slope(points, out);
  }

 private:
  AnyDistribution inner_;
  bool has_slope_;
};

double mean_of(const std::vector<double>& values) {
  double sum = 0;
  for (const double x : values) {
    sum += x / static_cast<double>(values.size());
  }
  return sum;
}

/// Seven standard errors of 40 runs, which must themselves be small enough to mean something.
void check_unbiased(const nn::DivergenceLoss& loss, const Setting& at, const Triple& expected,
                    Index count = 5) {
  constexpr int runs = 40;
  const Weights layer(count, at);
  Context context(1);
  std::array<std::vector<double>, 3> found;
  for (int run = 0; run < runs; ++run) {
    const Tensor value = loss(layer, context);
    const Gradients gradients = backward(value);
    found[0].push_back(value.item() / static_cast<double>(count));
    found[1].push_back(mean_of(gradients[layer.mu()].values()));
    found[2].push_back(mean_of(gradients[layer.rho()].values()));
  }
  for (std::size_t part = 0; part < 3; ++part) {
    const double mean = mean_of(found[part]);
    double squares = 0;
    for (const double x : found[part]) {
      squares += (x - mean) * (x - mean);
    }
    const double error = std::sqrt(squares / (runs - 1) / runs);
    const double size = std::max(1.0, std::abs(expected[part]));
    INFO("part ", part, ": ", mean, " +- ", error, " against ", expected[part]);
    CHECK(std::abs(mean - expected[part]) <= 7 * error + 2e-6 * size);
    CHECK((error < 0.03 * size || (part == 1 && at.rho > 100)));
  }
}

Triple by_quadrature(const Family& posterior, const Family& prior, double alpha,
                     const Setting& at) {
  constexpr double step = 1e-4;
  const auto value = [&](double mu, double rho) {
    return estimate(Divergence::js(alpha), posterior(mu, std::log1p(std::exp(rho))),
                    prior(at.prior_mu, at.prior_sigma), {.method = Method::quadrature})
        .value();
  };
  return {value(at.mu, at.rho),
          (value(at.mu + step, at.rho) - value(at.mu - step, at.rho)) / (2 * step),
          (value(at.mu, at.rho + step) - value(at.mu, at.rho - step)) / (2 * step)};
}

AnyDistribution normal(double loc, double scale) { return Normal(loc, scale); }
AnyDistribution laplace(double loc, double scale) { return Laplace(loc, scale); }
AnyDistribution student(double loc, double scale) { return StudentT(12, loc, scale); }
AnyDistribution box(double loc, double scale) { return Uniform(loc - scale, 2 * scale); }
AnyDistribution wide_box(double loc, double scale) { return box(loc, 3 * scale); }
AnyDistribution exponential(double loc, double scale) { return Exponential(loc, scale); }
AnyDistribution hump(double loc, double scale) { return Gamma(4, loc, scale); }
AnyDistribution pole(double loc, double scale) { return Gamma(0.5, loc, scale); }
AnyDistribution scale_mixture(double loc, double scale) {
  return Mixture({0.6, 0.4}, {Normal(loc, 1.5 * scale), Normal(loc, 0.3 * scale)});
}
AnyDistribution terrace(double loc, double scale) {
  return Mixture({0.5, 0.5}, {Normal(loc, scale), box(loc, 0.5 * scale)});
}

TEST_CASE("the Monte Carlo KL agrees with the closed form for any number of samples") {
  const double sigma = 0.8;
  const Triple exact{std::log(0.5 / sigma) + (sigma * sigma + 0.09) / 0.5 - 0.5, 0.3 / 0.25,
                     (sigma / 0.25 - 1 / sigma) * -std::expm1(-sigma)};
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Setting at{.prior_mu = 0.1, .prior_sigma = 0.5, .dtype = dtype};
    for (const Index samples : {1, 3, 700, 20001}) {
      CAPTURE(samples);
      check_unbiased(Kl({.n_samples = samples}), at, exact, 1 + 5000 / samples);
    }
  }
}

TEST_CASE("the JS gradient passes through the jumps of a uniform prior") {
  check_unbiased(Js({.prior_distribution = Uniform(-1, 2), .alpha = 0.3}), {},
                 {0.154839, 0.213993, 0.168791 * -std::expm1(-0.8)});
}

TEST_CASE("Monte Carlo gradients agree with finite differences of quadrature") {
  struct Case {
    Family posterior;
    Family prior;
    std::vector<double> alphas;
  };
  const std::vector<Case> cases{{normal, normal, {0.5, 1}},
                                {normal, student, {0, 0.3, 1}},
                                {normal, scale_mixture, {0, 0.7}},
                                {student, laplace, {0, 0.5}},
                                {normal, box, {0.3, 1}},
                                {normal, terrace, {0, 0.5, 1}},
                                {box, normal, {0, 0.4}},
                                {box, box, {0.3}},
                                {box, wide_box, {0, 0.6}},
                                {terrace, terrace, {0, 1}},
                                {normal, exponential, {0.5}},
                                {hump, exponential, {0, 0.5}},
                                {normal, pole, {0.5}},
                                {pole, pole, {0}},
                                {exponential, hump, {0, 0.2}}};
  const Setting at{.prior_mu = -0.1, .prior_sigma = 0.9};
  for (const Case& pair : cases) {
    for (const double alpha : pair.alphas) {
      const AnyDistribution p = pair.posterior(0, 1);
      const AnyDistribution q = pair.prior(0, 1);
      INFO(p.spec(), " against ", q.spec(), " at alpha ", alpha);
      check_unbiased(Js({.posterior_distribution = p, .prior_distribution = q, .alpha = alpha}), at,
                     by_quadrature(pair.posterior, pair.prior, alpha, at));
    }
  }
}

TEST_CASE("a user's class has unbiased gradients with or without a slope") {
  const Setting at{.prior_mu = -0.1, .prior_sigma = 0.9};
  const auto check = [&](const Family& posterior, const Family& prior, double alpha) {
    const Triple expected = by_quadrature(posterior, prior, alpha, at);
    for (const bool prior_has_slope : {false, true}) {
      INFO(posterior(0, 1).spec(), " against ", prior(0, 1).spec(), " at alpha ", alpha,
           ", slope in the prior: ", prior_has_slope);
      check_unbiased(Js({.posterior_distribution = Disguised(posterior(0, 1), !prior_has_slope),
                         .prior_distribution = Disguised(prior(0, 1), prior_has_slope),
                         .alpha = alpha}),
                     at, expected);
    }
  };
  for (const double alpha : {0.0, 0.3, 1.0}) {
    check(laplace, student, alpha);
    check(terrace, terrace, alpha);
  }
  check(box, normal, 0);
  check(box, box, 0.3);
  check(normal, exponential, 0.6);
}

TEST_CASE("Monte Carlo losses are right for rho from -800 to 800") {
  const double log_peak = -0.5 * std::log(2 * std::numbers::pi);
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Setting narrow{.mu = 0.5, .rho = -800, .dtype = dtype};
    const Setting wide{.mu = 0, .rho = 800, .dtype = dtype};
    check_unbiased(Kl(), narrow, {799.625, 0.5, -1});
    check_unbiased(Kl(), wide, {319992.81538827233, 0, 800 - 1.0 / 800});
    check_unbiased(Kl({.prior_distribution = Disguised(Normal(), false)}), narrow,
                   {799.625, 0.5, -1}, 20);
    check_unbiased(Kl({.posterior_distribution = Uniform(), .prior_distribution = Uniform()}),
                   narrow, {800, 0, -1});
    // Far out a Cauchy density is sigma / (pi y^2), and E log y^2 is -(gamma + log 2).
    const double mean_log_square = -(std::numbers::egamma + std::numbers::ln2);
    const Js reverse({.posterior_distribution = Cauchy(), .alpha = 1});
    check_unbiased(
        reverse, {.mu = 20, .rho = -800, .dtype = dtype},
        {800 + log_peak - 0.5 + std::log(std::numbers::pi) + 5.98895509, 0.10025190, -1});
    const Weights centred(100, {.mu = 0, .rho = -800, .dtype = dtype});
    Context context(1);
    CHECK(reverse(centred, context).item() / 100 ==
          test::near(800 + log_peak - 0.5 + std::log(std::numbers::pi) + mean_log_square, 1e-4));

    // Nothing overlaps, so the JS is at its greatest.
    const Triple apart{-0.7 * std::log(0.3) - 0.3 * std::log(0.7), 0, 0};
    for (const AnyDistribution& prior :
         {normal(0, 1), box(0, 1), pole(0, 1), AnyDistribution(Disguised(Normal(), false))}) {
      check_unbiased(Js({.prior_distribution = prior, .n_samples = 50, .alpha = 0.3}), narrow,
                     apart);
    }
  }
}

TEST_CASE("no rho makes a Monte Carlo loss NaN") {
  const std::vector<Family> families{normal, student, box, hump, terrace};
  Context context(1);
  for (const Family& posterior : families) {
    for (const Family& prior : families) {
      for (const double alpha : {0.0, 1e-9, 0.5, 1.0}) {
        const Js loss({posterior(0, 1), prior(0, 1), 20, alpha});
        for (const double rho : {-800, -740, -705, -350, -100, -30, 30, 800}) {
          for (const double mu : {0.0, 0.3, 1.0}) {
            const Weights layer(1, {.mu = mu, .rho = rho});
            const Tensor value = loss(layer, context);
            const Gradients gradients = backward(value);
            INFO(posterior(0, 1).spec(), prior(0, 1).spec(), alpha, " ", mu, " ", rho);
            REQUIRE((alpha == 0 || alpha == 1 ? value.item() > -100 : std::isfinite(value.item())));
            REQUIRE(!std::isnan(gradients[layer.mu()].item()));
            REQUIRE(std::isfinite(gradients[layer.rho()].item()));
          }
        }
      }
    }
  }
}

TEST_CASE("a KL that the supports or tails show to be infinite is inf from one sample") {
  const auto is_infinite = [](const AnyDistribution& p, const AnyDistribution& q, double alpha,
                              const Setting& at) {
    const Weights layer(1, at);
    Context context(1);
    const Tensor value = Js({p, q, 1, alpha})(layer, context);
    CHECK(std::isfinite(backward(value)[layer.mu()].item()));
    return value.item() == HUGE_VAL;
  };
  CHECK(is_infinite(Normal(), box(0, 1), 0, {.rho = -800}));
  CHECK(is_infinite(Cauchy(), Normal(), 0, {}));
  CHECK(is_infinite(Normal(), Cauchy(), 1, {}));
  CHECK(is_infinite(box(0, 1), box(0, 1), 0, {.mu = 0.201}));
  CHECK(!is_infinite(box(0, 1), box(0, 1), 0, {.mu = 0.199}));
  CHECK(is_infinite(box(0, 1), box(0, 1), 1, {.mu = 0, .prior_sigma = 0.801}));
  CHECK(!is_infinite(box(0, 1), box(0, 1), 1, {.mu = 0, .prior_sigma = 0.799}));
  CHECK(is_infinite(Laplace(), GeneralizedExtreme(0), 0, {.prior_sigma = 0.7}));
  CHECK(!is_infinite(Laplace(), GeneralizedExtreme(0), 0, {.prior_sigma = 0.9}));
}

TEST_CASE("minimising a Monte Carlo loss brings the posterior to a normal prior") {
  const auto check = [](const nn::DivergenceLoss& loss) {
    const Weights layer(
        3, {.mu = 1, .rho = -2, .prior_mu = 0.2, .prior_sigma = 0.5, .dtype = DType::float32});
    nn::Adam adam(layer.parameters());
    Context context(1);
    for (int step = 0; step < 600; ++step) {
      adam.set_lr(step < 300 ? 0.05 : 0.005);
      adam.step(backward(loss(layer, context)));
    }
    for (std::size_t i = 0; i < 3; ++i) {
      CHECK(std::abs(layer.mu().value().values()[i] - 0.2) < 0.05);
      CHECK(std::abs(std::log1p(std::exp(layer.rho().value().values()[i])) - 0.5) < 0.05);
    }
  };
  check(Kl());
  check(Js());
  check(Js({.prior_distribution = Disguised(Normal(), false)}));
}

TEST_CASE("Monte Carlo losses give the same bits on any number of threads") {
  const Index before = get_threads();
  const auto run = [](const nn::DivergenceLoss& loss, Index count, Index threads) {
    set_threads(threads);
    const Weights layer(count, {});
    Context context(1);
    const Tensor value = loss(layer, context);
    const Gradients gradients = backward(value);
    return std::vector{value.values(), gradients[layer.mu()].values(),
                       gradients[layer.rho()].values()};
  };
  const Js js({.prior_distribution = terrace(0, 1), .n_samples = 2});
  CHECK(run(js, 40001, 1) == run(js, 40001, 3));
  CHECK(run(Kl(), 101, 1) == run(Js({.alpha = 0}), 101, 3));
  set_threads(before);
}

TEST_CASE("Monte Carlo losses refuse bad options by name") {
  CHECK_REFUSES(Kl({.n_samples = 0}), "MCKullbackLeiblerDivergence: n_samples");
  CHECK_REFUSES(Js({.alpha = 1.5}), "GeneralizedJensenShannonDivergence: alpha");
  CHECK_REFUSES(Js({.alpha = NAN}), "alpha");
  CHECK_REFUSES(Kl({.prior_distribution = Poisson(3)}), "prior_distribution must be continuous");
  CHECK_REFUSES(Js({.posterior_distribution = JointIndependent({Normal(), Normal()})}),
                "posterior_distribution must be continuous and univariate");
  CHECK_REFUSES(Kl({Disguised(Normal(), false), Disguised(Normal(), false)}),
                "no log_density_slope");
  CHECK_REFUSES(Js({pole(0, 1), pole(0, 1)}), "is unbounded at 0");
}

}  // namespace
