#include <doctest/doctest.h>

#include <relent/nn/divergences.hpp>
#include <relent/nn/layers.hpp>
#include <vector>

#include "support/layer_cases.hpp"

namespace relent::test {
namespace {

nn::Sequential network_of(const std::vector<LayerRecipe>& recipes) {
  nn::Sequential network;
  for (const auto& [type, args, params] : recipes) {
    REQUIRE(type == "BayesianLinear");
    const nn::Module& layer = network.add<nn::BayesianLinear>(
        args.whole("in_features"), args.whole("out_features"), args.flag("bias", true),
        nn::BayesianOptions{.prior_mu = args.number("prior_mu", 0),
                            .prior_sigma = args.number("prior_sigma", 0.1),
                            .dtype = DType::float64});
    for (const auto& [name, value] : params) {
      layer.parameter(name).set(value);
    }
  }
  return network;
}

Tensor loss_of(const DivergenceCase& example, const nn::Module& network) {
  Context context(0);
  REQUIRE(example.args.text("reduction", "sum") == "sum");
  if (example.type == "GaussianKullbackLeiblerDivergence") {
    return nn::GaussianKullbackLeiblerDivergence()(network, context);
  }
  REQUIRE(example.type == "GeometricJensenShannonDivergence");
  return nn::GeometricJensenShannonDivergence({.alpha = example.args.number("alpha", 0.5)})(
      network, context);
}

}  // namespace

TEST_CASE("the closed-form losses match layers.json") {
  const std::vector<DivergenceCase> examples = read_divergence_cases();
  REQUIRE(!examples.empty());
  for (const DivergenceCase& example : examples) {
    INFO(example.name);
    const nn::Sequential network = network_of(example.layers);
    const Tensor loss = loss_of(example, network);
    check_close(loss, example.value, example.value_tol);
    const Gradients gradients = backward(loss);
    for (Index i = 0; i < network.child_count(); ++i) {
      for (const auto& [name, parameter] : network.child(i).named_parameters()) {
        check_close(gradients[parameter], example.grads.at(i).at(name), example.tol);
      }
    }
  }
}

}  // namespace relent::test
