#include "relent/nn/optimizers.hpp"

#include <doctest/doctest.h>

#include <memory>

#include "relent/nn/losses.hpp"
#include "relent/operations.hpp"
#include "support/layer_cases.hpp"
#include "support/targets.hpp"

namespace relent::test {
namespace {

template <class Class, class Options>
std::unique_ptr<nn::Optimizer> make_adam(const CaseArguments& args, const Parameter& w) {
  Options options;
  options.lr = args.number("lr", options.lr);
  options.eps = args.number("eps", options.eps);
  options.weight_decay = args.number("weight_decay", options.weight_decay);
  if (const auto betas = args.numbers.find("betas"); betas != args.numbers.end()) {
    options.betas = {betas->second.at(0), betas->second.at(1)};
  }
  return std::make_unique<Class>(std::vector{w}, options);
}

std::unique_ptr<nn::Optimizer> make_optimizer(const OptimizerCase& one, const Parameter& w) {
  if (one.type == "Adam") {
    return make_adam<nn::Adam, nn::AdamOptions>(one.args, w);
  }
  if (one.type == "AdamW") {
    return make_adam<nn::AdamW, nn::AdamWOptions>(one.args, w);
  }
  REQUIRE(one.type == "SGD");
  return std::make_unique<nn::SGD>(
      std::vector{w}, nn::SGDOptions{.lr = one.args.number("lr", 1e-3),
                                     .momentum = one.args.number("momentum", 0),
                                     .dampening = one.args.number("dampening", 0),
                                     .weight_decay = one.args.number("weight_decay", 0),
                                     .nesterov = one.args.flag("nesterov", false)});
}

TEST_CASE("the optimizers take the steps of layers.json") {
  const std::vector<OptimizerCase> cases = read_optimizer_cases();
  CHECK_FALSE(cases.empty());
  for_each_target([&] {
    for (const OptimizerCase& one : cases) {
      INFO(one.name);
      const Parameter w(one.w0);
      const std::unique_ptr<nn::Optimizer> optimizer = make_optimizer(one, w);
      for (const OptimizerStep& step : one.steps) {
        const Tensor loss = nn::mse_loss(matmul(one.a, w), one.b);
        const Gradients gradients = backward(loss);
        optimizer->step(gradients);
        check_close(loss, step.loss, one.tol);
        check_close(gradients[w], step.grad, one.tol);
        check_close(w, step.w, one.tol);
      }
    }
  });
}

}  // namespace
}  // namespace relent::test
