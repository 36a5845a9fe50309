#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <relent/nn/bayesian.hpp>
#include <relent/nn/divergences.hpp>
#include <relent/nn/optimizers.hpp>
#include <relent/operations.hpp>
#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

class Weights : public nn::NormalBayesianLayer {
 public:
  Weights(const nn::ParameterShapes& shapes, const nn::BayesianOptions& options)
      : NormalBayesianLayer(shapes, options) {}
  Weights(Index count, const nn::BayesianOptions& options)
      : Weights({{"w", Shape{count}}}, options) {}
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return x; }
  [[nodiscard]] std::string extra_repr() const override { return ""; }
};

nn::BayesianOptions all_at(double mu, double rho, DType dtype, double prior_sigma = 1) {
  return {.prior_sigma = prior_sigma,
          .posterior_mu_initial = {mu, 0},
          .posterior_rho_initial = {rho, 0},
          .dtype = dtype};
}

Tensor loss_of(const nn::Module& network, double alpha, Reduction reduction = Reduction::sum) {
  Context context(0);
  return alpha == 0
             ? nn::GaussianKullbackLeiblerDivergence({.reduction = reduction})(network, context)
             : nn::GeometricJensenShannonDivergence({alpha, reduction})(network, context);
}

/// The value, and then the gradient in each parameter.
std::vector<double> results_of(const nn::Module& network, double alpha,
                               Reduction reduction = Reduction::sum) {
  const Tensor value = loss_of(network, alpha, reduction);
  const Gradients gradients = backward(value);
  std::vector<double> results{value.item()};
  for (const Parameter& parameter : network.parameters()) {
    const std::vector<double> gradient = gradients[parameter].values();
    results.insert(results.end(), gradient.begin(), gradient.end());
  }
  return results;
}

template <class T>
T sigma_of(T rho) {
  return std::log1p(std::exp(rho));
}

using Wide = long double;

using Complex = std::complex<Wide>;

/// From the variances, for a prior of mean 0. A small imaginary step in an argument gives the
/// derivative with no subtraction.
Complex textbook(Complex mu, Complex p, Wide q, Wide alpha) {
  const Wide beta = 1 - alpha;
  const Complex p_over_mean = alpha + beta * p / q;
  const Complex q_over_mean = alpha * q / p + beta;
  const auto kl = [](Complex shift, Complex ratio) {
    return (shift + ratio - 1.0L - std::log(ratio)) / 2.0L;
  };
  return beta * kl(beta * beta * mu * mu / (q * q_over_mean), p_over_mean) +
         alpha * kl(alpha * alpha * mu * mu / (p * p_over_mean), q_over_mean);
}

void check_rounds_to(double got, Wide wanted, DType dtype) {
  const bool single = dtype == DType::float32;
  if (std::abs(wanted) >
      (single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max())) {
    CHECK(got == (wanted > 0 ? HUGE_VAL : -HUGE_VAL));
  } else {
    CHECK(std::abs(got - wanted) <= (single ? 3e-6 : 1e-13) * std::abs(wanted));
  }
}

}  // namespace

TEST_CASE("the Gaussian KL loss has its known values") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const double tolerance = dtype == DType::float32 ? 3e-7 : 1e-15;
    CHECK(loss_of(Weights(1, all_at(0, 800, dtype)), 0).item() ==
          near(319992.81538827233, tolerance));
    CHECK(results_of(Weights(1, all_at(0, -800, dtype)), 0) == std::vector{799.5, 0.0, -1.0});
    CHECK(results_of(Weights(1, all_at(0, -1e6, dtype)), 0) == std::vector{999999.5, 0.0, -1.0});
    const Weights linear({{"weight", Shape{2, 3}}, {"bias", Shape{2}}}, all_at(0.5, -3, dtype));
    CHECK(loss_of(linear, 0).dtype() == dtype);
    CHECK(loss_of(linear, 0).item() == near(21.204579223990973, tolerance));
    CHECK(loss_of(linear, 0, Reduction::mean).item() == near(21.204579223990973 / 8, tolerance));
  }
}

TEST_CASE("the closed-form losses are right for rho from -800 to 800") {
  const auto check = [](double mu, double rho, double prior_sigma, double alpha, DType dtype) {
    INFO("mu ", mu, ", rho ", rho, ", prior ", prior_sigma, ", alpha ", alpha, ", ",
         to_string(dtype));
    const auto at = [&](Complex mean, Complex sigma) {
      return textbook(mean, sigma * sigma, Wide{prior_sigma} * prior_sigma, alpha);
    };
    const std::vector<double> got =
        results_of(Weights(1, all_at(mu, rho, dtype, prior_sigma)), alpha);
    constexpr Wide step = 1e-1000L;
    const Wide sigma = sigma_of(Wide{rho});
    const Wide sigmoid = 1 / (1 + std::exp(-Wide{rho}));
    check_rounds_to(got[0], at(mu, sigma).real(), dtype);
    check_rounds_to(got[1], at({mu, step}, sigma).imag() / step, dtype);
    check_rounds_to(got[2], at(mu, {sigma, step * sigmoid}).imag() / step, dtype);
  };
  for_each_target([&] {
    for (const double rho : {-800, -720, -350, -90, -68, -40, -17, -16, -3, 0, 2, 19, 90, 800}) {
      for (const DType dtype : {DType::float32, DType::float64}) {
        for (const double alpha : {0.0, 0x1p-200, 0.25, 1.0}) {
          check(0, rho, 1, alpha, dtype);
          check(0.75, rho, 0.1, alpha, dtype);
        }
      }
    }
  });
}

TEST_CASE("a loss takes in every Bayesian layer, each against its own prior") {
  nn::Sequential network;
  const Weights& first =
      network.add<Weights>(19, nn::BayesianOptions{.prior_mu = 0.3, .dtype = DType::float64});
  const Weights& nested = network.add<nn::Sequential>().add<Weights>(
      nn::ParameterShapes{{"w", Shape{2, 3}}, {"absent", std::nullopt}, {"empty", Shape{0}}},
      nn::BayesianOptions{
          .prior_sigma = 2, .posterior_rho_initial = {1, 2}, .dtype = DType::float64});
  for (const double alpha : {0.0, 0.3}) {
    double wanted = 0;
    for (const Weights* layer : {&first, &nested}) {
      const auto& [mu, rho] = layer->posteriors()[0];
      std::vector<double> sigmas = rho.value().values();
      std::ranges::transform(sigmas, sigmas.begin(), sigma_of<double>);
      wanted += geometric_jensen_shannon_divergence(
                    mu, Tensor(sigmas, rho.value().shape(), DType::float64),
                    full({}, layer->prior_mu(), DType::float64),
                    full({}, layer->prior_sigma(), DType::float64), alpha)
                    .item();
    }
    CHECK(loss_of(network, alpha).item() == near(wanted, 1e-14));
    CHECK(loss_of(network, alpha, Reduction::mean).item() == near(wanted / 25, 1e-14));
    CHECK(check_gradients([&] { return 3 * loss_of(network, alpha, Reduction::mean); },
                          network.parameters())
              .message() == "");
  }
  network.add<Weights>(2, nn::BayesianOptions{});
  CHECK(loss_of(network, 0).dtype() == DType::float64);
  const NoGrad no_grad;
  CHECK(!loss_of(network, 0).requires_grad());
}

TEST_CASE("a scaled loss adds its gradient to that of drawn weights, as often as asked") {
  for (const Index count : {1, 37, 3000}) {
    const Weights layer({{"w", Shape{count}}, {"b", Shape{3}}}, {});
    Context context(1);
    const Tensor drawn = sum(square(layer.get_bayesian_weights(context)[0]));
    const Tensor loss = loss_of(layer, 0.3);
    for (const double factor : {1e-3, -2.0, 0.0}) {
      const Gradients together = backward(drawn + factor * loss);
      for (const Parameter& parameter : layer.parameters()) {
        const Tensor apart = backward(drawn)[parameter] + factor * backward(loss)[parameter];
        CHECK(max(abs(together[parameter] - apart)).item() <= 1e-6 * max(abs(apart)).item());
      }
    }
  }
}

TEST_CASE("the closed-form losses give the same bits on any number of threads") {
  const Index threads = get_threads();
  // So wide a spread sends some batches of floats to doubles, and leaves others.
  const Weights layer(100'001, {.posterior_rho_initial = {-3, 4}});
  const Weights twin(100'001, {.dtype = DType::float64});
  for (const auto& [name, parameter] : layer.named_parameters()) {
    twin.parameter(name).set(parameter);
  }
  for (const double alpha : {0.0, 0.3}) {
    set_threads(1);
    const std::vector<double> alone = results_of(layer, alpha);
    set_threads(3);
    CHECK(results_of(layer, alpha) == alone);
    CHECK(std::ranges::equal(alone, results_of(twin, alpha), [](double got, double wanted) {
      return std::abs(got - wanted) < 1e-5 * (1 + std::abs(wanted));
    }));
  }
  set_threads(threads);
}

TEST_CASE("minimising a closed-form loss brings the posterior to the prior") {
  for (const double alpha : {0.0, 0.5}) {
    const Weights layer(20, {.prior_mu = 0.4, .prior_sigma = 0.2});
    nn::Adam optimizer(layer.parameters(), {.lr = 0.05, .betas = {0.9, 0.99}});
    for (int step = 0; step < 2000; ++step) {
      optimizer.set_lr(optimizer.lr() * 0.997);
      optimizer.step(backward(loss_of(layer, alpha)));
    }
    const auto& [mu, rho] = layer.posteriors()[0];
    for (const double value : mu.value().values()) {
      CHECK(value == near(0.4, 2e-3));
    }
    for (const double value : rho.value().values()) {
      CHECK(sigma_of(value) == near(0.2, 2e-3));
    }
  }
}

TEST_CASE("the closed-form losses refuse what they cannot reduce") {
  const Weights layer(1, {});
  CHECK_REFUSES(loss_of(layer, 0, Reduction::none), "sum or mean");
  CHECK_REFUSES(loss_of(layer, 0.5, Reduction::none), "sum or mean");
  CHECK_REFUSES(loss_of(nn::Sequential(), 0), "Bayesian layer");
  for (const double alpha : {-0.1, 1.1, std::nan("")}) {
    CHECK_REFUSES(loss_of(layer, alpha), "alpha");
  }
}

}  // namespace relent::test
