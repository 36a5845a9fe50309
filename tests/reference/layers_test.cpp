#include "relent/nn/layers.hpp"

#include <doctest/doctest.h>

#include "support/layer_cases.hpp"

namespace relent::test {
namespace {

TEST_CASE("BayesianLinear gives PyTorch's outputs and gradients") {
  int checked = 0;
  for (const LayerCase& each : read_layer_cases()) {
    if (each.layer.type != "BayesianLinear") {
      continue;
    }
    INFO(each.name);
    const CaseArguments& args = each.layer.args;
    const nn::BayesianLinear layer(args.whole("in_features"), args.whole("out_features"),
                                   args.flag("bias", true),
                                   {.sampling = false, .dtype = DType::float64});
    CHECK(layer.parameters().size() == each.layer.params.size());
    for (const auto& [name, value] : each.layer.params) {
      layer.parameter(name).set(value);
    }
    const Parameter input(each.input);
    Context context(0);
    const Tensor output = layer(input, context);
    check_close(output, each.output, each.tol);
    const Gradients gradients = backward(output, each.upstream);
    for (const auto& named : each.grads) {
      INFO("the gradient in ", named.first);
      check_close(gradients[named.first == "input" ? input : layer.parameter(named.first)],
                  named.second, each.tol);
    }
    ++checked;
  }
  CHECK(checked > 0);
}

}  // namespace
}  // namespace relent::test
