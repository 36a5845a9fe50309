#include <doctest/doctest.h>

#include <cmath>
#include <set>
#include <sstream>
#include <vector>

#include "relent/nn/layers.hpp"
#include "support/checks.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

nn::BayesianLinear local_layer(Index inputs, Index outputs, bool bias, const nn::DTypes& dtype) {
  nn::BayesianLinear layer(
      inputs, outputs, bias,
      {.posterior_mu_initial = {0, 1}, .posterior_rho_initial = {0, 1}, .dtype = dtype});
  layer.set_local_reparameterization();
  return layer;
}

double largest(const Tensor& x) { return max(abs(x)).item(); }

TEST_CASE("local reparameterisation gives independent normals of the right mean and variance") {
  constexpr Index rows = 40000;
  constexpr double bound = 6.0 / 200;  // Six standard errors of a mean of unit variance.
  const Tensor row(std::vector{2.0, -0.5, 0.0}, {3});
  for (const nn::DTypes& dtype :
       {nn::DTypes(DType::float32), nn::DTypes(DType::float64), {DType::float32, DType::float64}}) {
    for (const bool bias : {false, true}) {
      const nn::BayesianLinear layer = local_layer(3, 2, bias, dtype);
      Tensor centre = sum(row * layer.parameter("weight_mu"), 1);
      Tensor variance = sum(square(row * softplus(layer.parameter("weight_rho"))), 1);
      if (bias) {
        centre += layer.parameter("bias_mu");
        variance += square(softplus(layer.parameter("bias_rho")));
      }
      for_each_target([&] {
        Context context(1);
        const Tensor output = layer(broadcast_to(row, {rows, 3}), context);
        CHECK(output.dtype() == centre.dtype());
        const Tensor eps = (output - centre) / sqrt(variance);
        CHECK(largest(mean(eps, 0)) < bound);
        CHECK(largest(var(eps, 0) - 1) < std::sqrt(2) * bound);
        CHECK(largest(mean(square(square(eps)), 0) - 3) < std::sqrt(96) * bound);
        CHECK(largest(mean(slice(eps, 1, 0, 1) * slice(eps, 1, 1))) < bound);
        for (const Index lag : {1, 128, 256, 8192}) {
          CHECK(largest(mean(slice(eps, 0, lag) * slice(eps, 0, 0, rows - lag))) < bound);
        }
      });
    }
  }
}

TEST_CASE("local reparameterisation passes the gradient check") {
  Context source(2);
  for (const bool bias : {false, true}) {
    const nn::BayesianLinear layer = local_layer(3, 4, bias, DType::float64);
    for (const Shape& shape : {Shape{3}, Shape{2, 3, 3}}) {
      std::vector<Parameter> parameters = layer.parameters();
      const Parameter x = parameters.emplace_back(randn(shape, source, DType::float64));
      const GradientCheck check = check_gradients(
          [&] {
            Context context(3);
            return layer(x, context);
          },
          parameters);
      CHECK_MESSAGE(check, check.message());
    }
  }
}

TEST_CASE("an output without variance has finite gradients") {
  for (const DType dtype : {DType::float32, DType::float64}) {
    const nn::BayesianLinear layer = local_layer(2, 1601, false, dtype);
    Parameter rho = layer.parameter("weight_rho");
    rho.set(reshape(linspace(-800, 800, 3202), {1601, 2}));
    const Parameter x(
        Tensor(std::vector{0.0, 0.0, 1e-22, 0.0, 1e-160, 0.0, 1.0, -3.0}, {4, 2}, dtype));
    for_each_target([&] {
      Context context(4);
      const Tensor output = layer(x, context);
      CHECK(largest(slice(output, 0, 0, 1)) == 0);
      const Gradients gradients = backward(sum(output));
      CHECK(std::isfinite(sum(gradients[x]).item() + sum(gradients[rho]).item()));
    });
  }
}

TEST_CASE("local reparameterisation keeps the mean gradient and lowers its variance") {
  constexpr Index repeats = 2000;
  nn::BayesianLinear layer = local_layer(4, 3, true, DType::float64);
  Context context(5);
  const Tensor x = rand({32, 4}, context);
  const auto gradients_in = [&](const Parameter& parameter, bool local) {
    layer.set_local_reparameterization(local);
    std::vector<Tensor> gradients(repeats);
    for (Tensor& gradient : gradients) {
      gradient = backward(sum(square(layer(x, context))))[parameter];
    }
    return stack(gradients);
  };
  for (const Parameter& parameter : layer.parameters()) {
    const Tensor local = gradients_in(parameter, true);
    const Tensor plain = gradients_in(parameter, false);
    const Tensor standard_error = sqrt((var(local, 0) + var(plain, 0)) / repeats);
    CHECK(largest((mean(local, 0) - mean(plain, 0)) / standard_error) < 6);
    CHECK(largest(var(local, 0) / var(plain, 0)) < 0.25);
  }
}

TEST_CASE("local reparameterisation prints, obeys sample, and checks its input") {
  nn::BayesianLinear layer(3, 2);
  CHECK_FALSE(layer.local_reparameterization());
  std::ostringstream text;
  text << layer.set_local_reparameterization();
  CHECK(text.str() ==
        "BayesianLinear(in_features=3, out_features=2, local_reparameterization=true)");
  Context context(6);
  CHECK(layer(zeros({0, 3}), context).shape() == Shape{0, 2});
  CHECK_REFUSES(layer(zeros({2, 4}), context), "(2, 4)");
  layer.sample(false);
  const Tensor x = randn({5, 3}, context);
  CHECK(layer(x, context).values() ==
        linear(x, layer.parameter("weight_mu"), layer.parameter("bias_mu")).values());
}

TEST_CASE("local reparameterisation gives the same bits on any number of threads") {
  const nn::BayesianLinear layer = local_layer(250, 301, true, DType::float32);
  const Index before = get_threads();
  std::set<std::vector<double>> outcomes;
  for (const Index threads : {1, 2, 3}) {
    set_threads(threads);
    Context context(7);
    const Tensor loss = sum(square(layer(randn({250, 250}, context), context)));
    outcomes.insert(backward(loss)[layer.parameter("weight_rho")].values());
  }
  set_threads(before);
  CHECK(outcomes.size() == 1);
}

}  // namespace
}  // namespace relent::test
