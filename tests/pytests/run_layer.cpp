// Usage: test_run_layer NAME WEIGHTS DATA OUT
// For uqpy_layers_test.py: builds a module in float64, loads its weights, and runs it on the
// tensors "x" and "f" of DATA. OUT gets the output, the gradients for "upstream", and the weights.
#include <fstream>
#include <iostream>
#include <map>
#include <relent/relent.hpp>

#include "nn/checkpoint/checkpoint.hpp"

namespace {

using namespace relent;
using namespace relent::nn;

template <class Layer, class... Arguments>
std::unique_ptr<Module> make(Arguments... arguments) {
  return std::make_unique<Layer>(std::move(arguments)...);
}

std::unique_ptr<Module> module_named(const std::string& name, const Tensor& x) {
  const LinearOptions plain{.dtype = DType::float64};
  const BayesianOptions bayesian{.sampling = false, .dtype = DType::float64};
  const auto perceptron = [&](Index inputs) {
    Sequential net;
    net.add<GaussianNormalizer>(x);
    net.add<BayesianLinear>(inputs, 5, bayesian);
    net.add<Tanh>();
    net.add<ProbabilisticDropout>(0.5, false, false);
    net.add<Linear>(5, 6, plain);
    return net;
  };
  using Maker = std::function<std::unique_ptr<Module>()>;
  return std::map<std::string, Maker>{
      {"Fourier1d", [&] { return make<Fourier1d>(3, 5, plain); }},
      {"BayesianFourier1d", [&] { return make<BayesianFourier1d>(3, 5, false, bayesian); }},
      {"Complex1d", [&] { return make<Fourier1d>(3, 5, plain, true); }},
      {"Complex2d",
       [&] {
         return make<Fourier2d>(3, Extents{3, 2}, plain, true);
       }},
      {"Complex3d",
       [&] {
         return make<Fourier3d>(3, Extents{2, 3, 3}, plain, true);
       }},
      {"Real3d",
       [&] {
         return make<Fourier3d>(3, Extents{2, 3, 3}, plain);
       }},
      {"GaussianNormalizer",
       [&] {
         return make<GaussianNormalizer>(x, false, 0.1, Axes{0, 2});
       }},
      {"RangeNormalizer", [&] { return make<RangeNormalizer>(x, true, -1, 3, Axes(1)); }},
      {"Sequential", [&] { return make<Sequential>(perceptron(4)); }},
      {"FeedForward", [&] { return make<FeedForwardNeuralNetwork>(perceptron(4)); }},
      {"DeepOperator", [&] { return make<DeepOperatorNetwork>(perceptron(7), perceptron(4), 2); }},
  }
      .at(name)();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  std::ifstream stream(words.at(2), std::ios::binary);
  const detail::SafetensorsReader data(stream);
  const Parameter x(data.read("x"));
  const std::unique_ptr<Module> module = module_named(words[0], x);
  load_checkpoint(words[1], *module);
  std::vector<Tensor> inputs{x};
  if (data.entries().contains("f")) {
    inputs.push_back(data.read("f"));
  }
  Context context(0);
  const Tensor output = (*module)(inputs, context);
  const Gradients gradients = backward(output, data.read("upstream"));
  detail::Safetensors out = detail::checkpoint_of(*module);
  out.tensors[".output"] = output;
  out.tensors[".grad.x"] = gradients[x];
  for (const auto& [path, parameter] : module->named_parameters()) {
    out.tensors[".grad." + path] = gradients[parameter];
  }
  detail::save_safetensors(words.at(3), out);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
