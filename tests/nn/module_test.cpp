#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <set>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "relent/nn/layers.hpp"
#include "support/checks.hpp"

namespace relent::test {
namespace {

static_assert(std::is_nothrow_move_constructible_v<nn::Sequential>);
static_assert(!std::is_copy_constructible_v<nn::Sequential>);

std::string printed(const nn::Module& module) {
  std::ostringstream out;
  out << module;
  return out.str();
}

/// Its `reset_parameters` forgets its child.
template <class Inner>
class Scaled : public nn::Module {
 public:
  Scaled()
      : scale_(register_parameter("scale", ones({}))), inner_(&add_named<Inner>("inner", 2, 2)) {}
  Tensor forward(const Tensor& x, Context& context) const override {
    return scale_ * (*inner_)(x, context);
  }
  [[nodiscard]] std::string extra_repr() const override { return "scaled"; }
  void reset_parameters(Context& context) override { scale_.set(randn({}, context)); }

 private:
  Parameter scale_;
  const Inner* inner_;
};

nn::Sequential nested(std::uint64_t seed) {
  nn::Sequential net(seed);
  auto& first = net.add<nn::Sequential>();
  auto& second = net.add_named<nn::Sequential>("head");
  for (nn::Sequential* part : {&first, &second, &net}) {
    part->add<nn::BayesianLinear>(2, 2);
    part->add<nn::Linear>(2, 2);
    part->add<Scaled<nn::BayesianLinear>>();
  }
  return net;
}

std::vector<double> all_values(const nn::Module& module) {
  std::vector<double> all;
  for (const Parameter& parameter : module.parameters()) {
    const std::vector<double> values = parameter.value().values();
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

TEST_CASE("no two parameters start alike, and the seed decides them all") {
  std::set<std::vector<double>> distinct;
  std::size_t count = 0;
  for (const std::uint64_t seed : {0, 1}) {
    for (const Parameter& parameter : nested(seed).parameters()) {
      distinct.insert(parameter.value().values());
      ++count;
    }
  }
  CHECK(count == 66);
  CHECK(distinct.size() == count);
  CHECK(all_values(nested(5)) == all_values(nested(5)));
}

TEST_CASE("reset_parameters reaches descendants and keeps the parameters' identities") {
  nn::Sequential net = nested(0);
  const Parameter weight = net.parameter("head.1.weight");
  const std::vector<double> before = weight.value().values();
  Context context(3);
  net.reset_parameters(context);
  CHECK(weight == net.parameter("head.1.weight"));
  CHECK(weight.value().values() != before);
}

TEST_CASE("parameters and modules are found by path") {
  nn::Sequential net;
  net.add<nn::ReLU>();
  net.add_named<Scaled<nn::Linear>>("head");
  std::vector<std::string> paths;
  for (const auto& [path, module] : net.named_modules()) {
    paths.push_back(path);
  }
  for (const auto& [path, parameter] : net.named_parameters()) {
    paths.push_back(path);
  }
  CHECK(paths == std::vector<std::string>{"", "0", "head", "head.inner", "head.scale",
                                          "head.inner.weight", "head.inner.bias"});
  CHECK_REFUSES(net.parameter("head.scael"), "did you mean 'head.scale'");
  CHECK_REFUSES(net.child(0).parameter("weight"), "ReLU has none");
  CHECK_REFUSES(net.child(2), "position 2");
  CHECK_REFUSES(net.child(-1), "position -1");
  CHECK_REFUSES(net.add_named<nn::ReLU>("head"), "already has");
  CHECK_REFUSES(net.child(1).add_named<nn::ReLU>("scale"), "already has");
  CHECK_REFUSES(net.add_named<nn::ReLU>("a.b"), "'a.b'");
  CHECK_REFUSES(net.add_named<nn::ReLU>(""), "empty");
  CHECK(net.child_count() == 2);
}

TEST_CASE("a tree prints with the options that differ from their defaults") {
  nn::Sequential net;
  net.add<nn::BayesianLinear>(1, 20);
  net.add<nn::LeakyReLU>(0.2);
  net.add<nn::ELU>();
  net.add_named<Scaled<nn::Linear>>("head");
  CHECK(printed(net) == R"(Sequential(
  (0): BayesianLinear(in_features=1, out_features=20)
  (1): LeakyReLU(negative_slope=0.2)
  (2): ELU()
  (head): Scaled<relent::nn::Linear>(
    scaled
    (inner): Linear(in_features=2, out_features=2)
  )
))");
  CHECK(printed(nn::BayesianLinear(1, 2, false,
                                   {.sampling = false,
                                    .prior_mu = 1,
                                    .prior_sigma = 0.5,
                                    .posterior_mu_initial = {1, 0},
                                    .posterior_rho_initial = {-4, 0.1},
                                    .dtype = {DType::float64, DType::float32},
                                    .seed = 9})) ==
        "BayesianLinear(in_features=1, out_features=2, bias=false, sampling=false, prior_mu=1, "
        "prior_sigma=0.5, posterior_mu_initial=(1, 0), posterior_rho_initial=(-4, 0.1), "
        "dtype=(float64, float32), seed=9)");
  CHECK(printed(nn::Linear(1, 2, {.dtype = DType::float64, .seed = 3})) ==
        "Linear(in_features=1, out_features=2, dtype=float64, seed=3)");
}

TEST_CASE("hooks run in order around forward, and can replace tensors or remove themselves") {
  nn::Sequential net;
  auto& relu = net.add<nn::ReLU>();
  Context context(0);
  const Tensor x = full({}, -3);
  const Index negate =
      relu.register_forward_pre_hook([](const nn::Module&, const Tensor& in) { return -in; });
  Index once = 0;
  once = relu.register_forward_hook([&](const nn::Module&, const Tensor& in, const Tensor& out) {
    relu.remove_hook(once);
    return in + out;
  });
  std::vector<double> seen;
  relu.register_forward_hook([&](const nn::Module& module, const Tensor&, const Tensor& out) {
    CHECK(&module == &relu);
    seen.push_back(out.item());
    return Tensor();
  });
  CHECK(net(x, context).item() == 6);
  CHECK(net(x, context).item() == 3);
  CHECK(relu.forward(x, context).item() == 0);
  relu.remove_hook(negate);
  CHECK(net(x, context).item() == 0);
  CHECK(seen == std::vector<double>{6, 3, 0});
  CHECK_REFUSES(relu.remove_hook(negate), "no hook");
  CHECK_REFUSES(relu.register_forward_hook({}), "empty function");
}

TEST_CASE("Linear starts uniform within 1 / sqrt(in_features), and computes x W' + b") {
  const nn::Linear layer(100, 400, {});
  for (const Parameter& parameter : layer.parameters()) {
    CHECK(max(abs(parameter)).item() <= 0.1F);
    CHECK(max(parameter).item() > 0.09);
    CHECK(min(parameter).item() < -0.09);
  }
  CHECK(var(layer.parameter("weight")).item() == near(0.01 / 3, 0.03));
  CHECK(layer.has_bias());

  Context context(0);
  for (const bool bias : {false, true}) {
    const nn::Linear small(2, 1, bias);
    small.parameter("weight").set(Tensor(std::vector{2.0, 3.0}, {1, 2}));
    if (bias) {
      small.parameter("bias").set(ones({1}));
    }
    CHECK(small(Tensor(std::vector{10.0, 100.0}, {2}), context).item() == (bias ? 321 : 320));
  }
  CHECK_REFUSES(nn::Linear(0, 1), "in_features");
  CHECK_REFUSES(nn::BayesianLinear(1, -2), "out_features");
}

TEST_CASE("each activation applies its function") {
  Context context(0);
  const auto at_minus_one = [&](const nn::Module& module) {
    return module(full({}, -1, DType::float64), context).item();
  };
  const double e = std::exp(1.0);
  CHECK(at_minus_one(nn::ReLU()) == 0);
  CHECK(at_minus_one(nn::LeakyReLU(0.25)) == -0.25);
  CHECK(at_minus_one(nn::ELU(2)) == near(2 / e - 2, 1e-14));
  CHECK(at_minus_one(nn::GELU()) == near(-0.15865525393145705, 1e-14));
  CHECK(at_minus_one(nn::SiLU()) == near(-1 / (1 + e), 1e-14));
  CHECK(at_minus_one(nn::Sigmoid()) == near(1 / (1 + e), 1e-14));
  CHECK(at_minus_one(nn::Tanh()) == near(std::tanh(-1.0), 1e-14));
  CHECK(at_minus_one(nn::Softplus()) == near(std::log1p(1 / e), 1e-14));
  CHECK_REFUSES(nn::ELU(std::numeric_limits<double>::infinity()), "alpha");
  CHECK_REFUSES(nn::LeakyReLU(std::nan("")), "negative_slope");
}

}  // namespace
}  // namespace relent::test
