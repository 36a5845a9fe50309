// Whole training steps.
#include <doctest/doctest.h>
#include <malloc.h>

#include <relent/relent.hpp>

#include "support/checks.hpp"

namespace relent::test {
namespace {

class Training {
 public:
  Training(Index inputs, Index hidden, Index batch)
      : network_(make_network(inputs, hidden)),
        adam_(network_.parameters()),
        x_(randn({batch, inputs}, context_)),
        y_(randn({batch, 1}, context_)) {}

  void run(int steps) {
    for (int step = 0; step < steps; ++step) {
      const Tensor misfit = nn::mse_loss(network_(x_, context_), y_);
      adam_.step(backward(misfit + 1e-3 * divergence_(network_, context_)));
    }
  }

  [[nodiscard]] std::vector<std::vector<double>> values() const {
    std::vector<std::vector<double>> all;
    for (const Parameter& parameter : network_.parameters()) {
      all.push_back(parameter.value().values());
    }
    return all;
  }

 private:
  static nn::Sequential make_network(Index inputs, Index hidden) {
    nn::Sequential network;
    network.add<nn::BayesianLinear>(inputs, hidden);
    network.add<nn::ReLU>();
    network.add<nn::BayesianLinear>(hidden, 1);
    return network;
  }

  Context context_{7};
  nn::Sequential network_;
  nn::GaussianKullbackLeiblerDivergence divergence_;
  nn::Adam adam_;
  Tensor x_;
  Tensor y_;
};

TEST_CASE("the same seed trains to the same bits on any number of threads") {
  const Index usual = get_threads();
  const auto trained = [](Index threads) {
    set_threads(threads);
    Training training(300, 400, 200);
    training.run(3);
    return training.values();
  };
  const auto on_one = trained(1);
  CHECK((on_one != Training(300, 400, 200).values()));
  for (const Index threads : {2, 3, 7}) {
    CHECK((trained(threads) == on_one));
  }
  set_threads(usual);
}

TEST_CASE("memory does not grow over 100,000 steps") {
  Training training(2, 3, 2);
  training.run(10);
  const std::size_t before = mallinfo2().uordblks;
  training.run(100'000);
  // Less than a byte a step. Under AddressSanitizer, its own check for leaks stands in for this.
  CHECK(mallinfo2().uordblks < before + 65'536);
}

TEST_CASE("an optimizer leaves alone a parameter that has no gradient") {
  const Parameter used(ones({}, DType::float64));
  const Parameter unused(ones({}));
  nn::AdamW optimizer({used, unused}, {.lr = 0.5, .eps = 0, .weight_decay = 0.2});
  optimizer.step(backward(3 * used));
  CHECK(used.value().item() == near(0.4, 1e-14));
  CHECK(unused.value().item() == 1);
}

TEST_CASE("dampening starts at the second step") {
  const Parameter w(zeros({}, DType::float64));
  nn::SGD sgd({w}, {.lr = 1, .momentum = 0.5, .dampening = 0.75});
  sgd.step(backward(w * 1.0));
  sgd.set_lr(2);
  sgd.step(backward(w * 1.0));
  CHECK(w.value().item() == -2.5);
}

TEST_CASE("optimizers check their arguments") {
  const Parameter w(ones({1}));
  CHECK_REFUSES(nn::Adam(std::vector<Parameter>{}), "empty");
  CHECK_REFUSES(nn::Adam({w, w}), "parameter 1 is listed twice");
  CHECK_REFUSES(nn::Adam({w}, {.lr = -1}), "lr must be finite and not negative, but it is -1");
  CHECK_REFUSES(nn::AdamW({w}, {.betas = {0.9, 1}}), "betas");
  CHECK_REFUSES(nn::SGD({w}, {.nesterov = true}), "nesterov needs a momentum");
}

}  // namespace
}  // namespace relent::test
