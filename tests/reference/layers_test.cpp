#include "relent/nn/layers.hpp"

#include <doctest/doctest.h>

#include <string>

#include "relent/nn/convolution.hpp"
#include "support/layer_cases.hpp"

namespace relent::test {
namespace {

void check_layer(const nn::Module& layer, const LayerCase& each) {
  INFO(each.name);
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
}

/// Checks every case of this type, on the layer that `make(arguments, options)` returns.
template <class Make>
void check_cases(const std::string& type, const Make& make) {
  int checked = 0;
  for (const LayerCase& each : read_layer_cases()) {
    if (each.layer.type == type) {
      check_layer(make(each.layer.args, {.sampling = false, .dtype = DType::float64}), each);
      ++checked;
    }
  }
  CHECK(checked > 0);
}

template <class Layer>
Layer make_convolution(const CaseArguments& args, const nn::BayesianOptions& options) {
  const auto extents = [&](const std::string& name, Index otherwise) -> nn::Extents {
    const auto found = args.numbers.find(name);
    return found == args.numbers.end() ? Shape{otherwise}
                                       : Shape(found->second.begin(), found->second.end());
  };
  const std::string padding = args.text("padding", "");
  return {args.whole("in_channels"),
          args.whole("out_channels"),
          extents("kernel_size", 0),
          extents("stride", 1),
          padding.empty() ? nn::Padding(extents("padding", 0)) : nn::Padding(padding),
          extents("dilation", 1),
          extents("groups", 1).front(),
          args.flag("bias", true),
          options};
}

TEST_CASE("BayesianLinear gives PyTorch's outputs and gradients") {
  check_cases("BayesianLinear", [](const CaseArguments& args, const nn::BayesianOptions& options) {
    return nn::BayesianLinear(args.whole("in_features"), args.whole("out_features"),
                              args.flag("bias", true), options);
  });
}

TEST_CASE("The convolution layers give PyTorch's outputs and gradients") {
  check_cases("BayesianConv1d", make_convolution<nn::BayesianConv1d>);
  check_cases("BayesianConv2d", make_convolution<nn::BayesianConv2d>);
  check_cases("BayesianConv3d", make_convolution<nn::BayesianConv3d>);
}

}  // namespace
}  // namespace relent::test
