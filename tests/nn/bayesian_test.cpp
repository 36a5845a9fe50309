#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <set>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "relent/nn/layers.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

class Gain : public nn::NormalBayesianLayer {
 public:
  explicit Gain(Index n, const nn::BayesianOptions& options = {})
      : NormalBayesianLayer({{"gain", Shape{n}}, {"bias", std::nullopt}}, options) {}
  Tensor forward(const Tensor& x, Context& context) const override {
    return x * get_bayesian_weights(context)[0];
  }
  [[nodiscard]] std::string extra_repr() const override { return ""; }
};

class Shapes : public nn::NormalBayesianLayer {
 public:
  explicit Shapes(nn::ParameterShapes shapes, const nn::BayesianOptions& options = {})
      : NormalBayesianLayer(std::move(shapes), options) {}
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return x; }
  [[nodiscard]] std::string extra_repr() const override { return ""; }
};

/// The output and every gradient of one pass.
std::vector<std::vector<double>> one_pass(const nn::Module& net, Index width, std::uint64_t seed) {
  Context context(seed);
  const Tensor output = net(randn({3, width}, context), context);
  const Gradients gradients = backward(sum(square(output)));
  std::vector<std::vector<double>> results{output.values()};
  for (const Parameter& parameter : net.parameters()) {
    results.push_back(gradients[parameter].values());
  }
  return results;
}

TEST_CASE("each name with a shape gives a mu and a rho, in its own dtype") {
  const Shapes layer({{"a", std::nullopt}, {"b", Shape{}}, {"c", Shape{0, 2}}},
                     {.dtype = {DType::float32, DType::float64, DType::float32}});
  CHECK(layer.parameters().size() == 4);
  CHECK(layer.parameter("b_rho").value().dtype() == DType::float64);
  Context context(0);
  const std::vector<Tensor> weights = layer.get_bayesian_weights(context);
  REQUIRE(weights.size() == 3);
  CHECK_FALSE(weights[0].defined());
  CHECK(weights[1].shape().empty());
  CHECK(weights[1].dtype() == DType::float64);
  CHECK(weights[2].shape() == Shape{0, 2});
  CHECK(weights[2].dtype() == DType::float32);
  CHECK(nn::BayesianLinear(1, 1, {}).has_bias());
}

TEST_CASE("initial values follow the options") {
  constexpr Index n = 40000;
  const Gain layer(n, {.posterior_mu_initial = {2, 0.5}, .posterior_rho_initial = {-7, 0}});
  const Tensor mu = layer.parameter("gain_mu");
  CHECK(mean(mu).item() == near(2, 0.008));
  CHECK(var(mu).item() == near(0.25, 0.045));
  CHECK(layer.parameter("gain_rho").value().values() == std::vector<double>(n, -7));

  Context same_seed(0);
  CHECK(std::abs(mean((mu - 2) * randn({n}, same_seed)).item()) < 0.015);
  CHECK(Gain(3, {.seed = 1}).parameters()[0].value().values() !=
        Gain(3).parameters()[0].value().values());
}

TEST_CASE("bad options and names are refused") {
  const double inf = std::numeric_limits<double>::infinity();
  CHECK_REFUSES(Gain(1, {.prior_mu = inf}), "prior_mu");
  CHECK_REFUSES(Gain(1, {.prior_sigma = 0}), "prior_sigma");
  CHECK_REFUSES(Gain(1, {.posterior_mu_initial = {0, -1}}), "deviation of posterior_mu_initial");
  CHECK_REFUSES(Gain(1, {.posterior_rho_initial = {inf, 1}}), "mean of posterior_rho_initial");
  CHECK_REFUSES(Gain(1, {.posterior_mu_initial = {1e39, 0}}), "range of float32");
  CHECK_REFUSES(Gain(1, {.dtype = std::vector(3, DType::float32)}), "number of dtypes");
  CHECK_REFUSES(Gain(-1), "negative");
  CHECK_REFUSES(Shapes({{"a", Shape{1}}, {"a", std::nullopt}}), "'a'");
  CHECK_REFUSES(Shapes(nn::ParameterShapes{{"", Shape{1}}}), "empty");
}

TEST_CASE("sample switches every Bayesian layer below, and shows when printed") {
  nn::Sequential net;
  auto& outer = net.add<nn::Sequential>().add<Gain>(4);
  const auto& inner = outer.add<Gain>(1);
  Context context(0);
  const Tensor x = ones({4});
  CHECK(net(x, context).values() != net(x, context).values());
  net.sample(false);
  CHECK(net(x, context).values() == outer.parameter("gain_mu").value().values());
  CHECK_FALSE(backward(sum(net(x, context))).contains(outer.parameter("gain_rho")));
  std::ostringstream text;
  text << inner;
  CHECK(text.str() == "Gain(sampling=false)");
  net.sample();
  CHECK(inner.sampling());
}

TEST_CASE("a draw and its gradients are right for rho from -800 to 800") {
  constexpr Index n = 3201;
  for (const DType dtype : {DType::float32, DType::float64}) {
    const double tolerance = dtype == DType::float32 ? 1e-6 : 2e-15;
    const double spacing_at_zero = dtype == DType::float32 ? 0x1p-149 : 0x1p-1074;
    const Gain layer(n, {.posterior_mu_initial = {0, 0}, .dtype = dtype});
    Parameter rho = layer.parameter("gain_rho");
    const auto draw = [&] {
      Context context(1);
      return layer.get_bayesian_weights(context)[0];
    };
    for_each_target([&] {
      rho.set(full({n}, 1024));
      const std::vector<double> eps = (draw() / 1024).values();
      rho.set(linspace(-800, 800, n, dtype));
      const Gradients gradients = backward(draw(), full({n}, 2, dtype));
      CHECK(gradients[layer.parameter("gain_mu")].values() == std::vector<double>(n, 2));
      const std::vector<double> at = rho.value().values();
      const std::vector<double> weights = draw().values();
      const std::vector<double> slopes = gradients[rho].values();
      const auto is_close = [&](double got, long double right) {
        return std::abs(got - right) <= tolerance * std::abs(right) + 16 * spacing_at_zero;
      };
      int wrong = 0;
      for (Index i = 0; i < n; ++i) {
        const long double growth = std::exp(static_cast<long double>(at[i]));
        wrong += is_close(weights[i], std::log1p(growth) * eps[i]) ? 0 : 1;
        wrong += is_close(slopes[i], 2 * growth / (1 + growth) * eps[i]) ? 0 : 1;
      }
      CHECK(wrong == 0);
      const NoGrad no_grad;
      CHECK(draw().values() == weights);
    });
  }
}

TEST_CASE("weights are normal about mu, with fresh noise in every chunk") {
  constexpr Index n = 100000;
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Gain layer(n, {.posterior_rho_initial = {0, 2}, .dtype = dtype});
    Context context(2);
    const auto& [mu, rho] = layer.posteriors()[0];
    const Tensor eps = (layer.get_bayesian_weights(context)[0] - mu) / softplus(rho);
    CHECK(std::abs(mean(eps).item()) < 0.02);
    CHECK(var(eps).item() == near(1, 0.027));
    for (const Index lag : {1, 256, 512, 16384}) {
      CHECK(std::abs(mean(slice(eps, 0, lag) * slice(eps, 0, 0, n - lag)).item()) < 0.021);
    }
  }
}

TEST_CASE("a sampling network passes the gradient check") {
  const nn::BayesianOptions options{.posterior_rho_initial = {0, 2}, .dtype = DType::float64};
  nn::Sequential net;
  net.add<nn::BayesianLinear>(3, 3, options);
  net.add<nn::Tanh>();
  net.add<Gain>(3, options);
  const GradientCheck check = check_gradients(
      [&] {
        Context context(4);
        return net(net(randn({2, 3}, context), context), context);
      },
      net.parameters());
  CHECK_MESSAGE(check, check.message());
}

TEST_CASE("a network gives the same bits on any number of threads") {
  const Index before = get_threads();
  for (const DType dtype : {DType::float32, DType::float64}) {
    std::set<std::vector<std::vector<double>>> outcomes;
    for (const Index threads : {1, 2, 3}) {
      set_threads(threads);
      outcomes.insert(one_pass(nn::BayesianLinear(301, 299, {.dtype = dtype}), 301, 6));
    }
    CHECK(outcomes.size() == 1);
  }
  set_threads(before);
}

TEST_CASE("two threads can run one network at once") {
  nn::Sequential net;
  net.add<nn::BayesianLinear>(8, 50);
  net.add<nn::ReLU>();
  net.add<nn::BayesianLinear>(50, 1);
  const auto passes = [&](std::uint64_t first_seed) {
    std::vector<std::vector<std::vector<double>>> results;
    results.reserve(300);
    for (int i = 0; i < 300; ++i) {
      results.push_back(one_pass(net, 8, first_seed + i));
    }
    return results;
  };
  decltype(passes(0)) there;
  std::thread other([&] { there = passes(1000); });
  const auto here = passes(0);
  other.join();
  CHECK(here == passes(0));
  CHECK(there == passes(1000));
}

}  // namespace
}  // namespace relent::test
