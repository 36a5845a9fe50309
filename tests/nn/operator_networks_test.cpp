// Dropout, normalizers, norms and operator networks. tests/pytests/uqpy_layers_test.py compares
// their values with UQpy's.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <relent/relent.hpp>
#include <sstream>

#include "support/checks.hpp"
#include "support/scratch_folder.hpp"

namespace relent::nn {
namespace {

using Numbers = std::vector<double>;
using test::near;

TEST_CASE("dropout keeps the mean, and drops elements or whole channels") {
  Context context(1);
  const Tensor kept = ProbabilisticDropout(0.25)(ones({40'000}), context);
  CHECK(max(kept).item() == near(4.0 / 3, 1e-6));
  CHECK(mean(kept).item() == near(1, 0.02));
  const Tensor planes = ProbabilisticDropout2d()(ones({20, 30, 3, 3}), context);
  CHECK(max(var(planes, {2, 3})).item() == 0);
  CHECK(min(var(planes, 1)).item() > 0);
  CHECK(max(ProbabilisticDropout(1)(ones({99}), context)).item() == 0);
  CHECK_REFUSES(ProbabilisticDropout(1.5), "p must be");
  CHECK_REFUSES(ProbabilisticDropout3d()(ones({2, 2}), context), "it needs 4 axes");
}

TEST_CASE("predict gives every batch the same weights, and masks of its own") {
  Sequential net;
  net.add<BayesianLinear>(1, 64);
  net.add<ProbabilisticDropout>();
  const auto differences = [&] {
    Context context(1);
    const Tensor draws = predict(net, ones({4, 1}), zeros({}), context, {3, 2}).draws();
    return max(abs(slice(draws, 1, 0, 2) - slice(draws, 1, 2))).item();
  };
  CHECK(differences() > 0);
  net.drop(false);
  CHECK(differences() == 0);
  CHECK_FALSE(net.is_deterministic());
  net.set_deterministic();
  CHECK(net.is_deterministic());
  CHECK(net.count_parameters() == 256);
}

TEST_CASE("a normalizer is saved with its model, and is not trained") {
  const auto network = [](const Tensor& x) {
    Sequential net;
    net.add<RangeNormalizer>(x);
    net.add<Linear>(1, 1);
    return net;
  };
  const Tensor x = reshape(linspace(10, 30, 5), {5, 1});
  const Sequential saved = network(x);
  Sequential loaded = network(x - 100);
  const test::ScratchFolder folder;
  save_checkpoint(folder.path("net"), saved);
  load_checkpoint(folder.path("net"), loaded);
  Context context(1);
  CHECK(loaded(x, context).values() == saved(x, context).values());
  CHECK(saved.parameters().size() == 2);
  CHECK_FALSE(saved.child(0)(x, context).requires_grad());
  CHECK_REFUSES(RangeNormalizer(ones({3})), "constant");
  CHECK_REFUSES(GaussianNormalizer(x / 0), "finite");
}

TEST_CASE("LpLoss has every order, and the gradient 0 at a perfect fit") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  const Parameter x(Tensor(Numbers{3, -4, 0, 0}, {2, 2}, DType::float64));
  const Tensor y = zeros({2, 2});
  for (const auto& [ord, norm] :
       {std::pair{2.0, 5.0}, {1, 7}, {0, 2}, {inf, 4}, {-inf, 3}, {-1, 12.0 / 7}}) {
    CHECK(LpLoss(ord, 1)(x, y).item() == near(norm / 2, 1e-14));
  }
  const Numbers gradient = backward(LpLoss(2, 1, Reduction::sum)(x, y))[x].values();
  CHECK(gradient[0] == near(0.6, 1e-14));
  CHECK(gradient[2] == 0);
  CHECK(backward(LpLoss(3, 1)(x, y))[x].values()[3] == 0);
}

TEST_CASE("a spectral convolution may change the number of channels") {
  Context context(1);
  const Parameter x(randn({2, 2, 5, 6}, context, DType::float64));
  const Parameter real(randn({2, 2, 3, 2, 4}, context, DType::float64));
  const Parameter imag(randn({2, 2, 3, 2, 4}, context, DType::float64));
  CHECK(check_gradients(
            [&] {
              return spectral_conv2d(x, real, 3, {2, 4}, imag);
            },
            {x, real, imag})
            .message() == "");
  CHECK_REFUSES(spectral_conv2d(x, real, 3, {2, 5}), "length 6 has only 4 modes");
  CHECK_REFUSES(spectral_conv2d(x, real, 2, {2, 4}), "must have the shape (2, 2, 2, 2, 4)");
  CHECK_REFUSES(Fourier2d(3, 2)(x, context), "number of channels must be 3");
  std::ostringstream text;
  text << BayesianFourier2d(3, {2, 4}, {.prior_sigma = 1}, true);
  CHECK(text.str() == "BayesianFourier2d(width=3, modes=(2, 4), complex=true, prior_sigma=1)");
}

TEST_CASE("a device other than the CPU is refused by name") {
  CHECK_REFUSES(BayesianLinear(1, 1, BayesianOptions{.device = "cuda"}), "cuda");
  CHECK_REFUSES(Fourier1d(1, 1, LinearOptions{.device = "mps"}), "mps");
  CHECK_REFUSES(GaussianKullbackLeiblerDivergence({.device = "cuda:0"}), "cuda:0");
  CHECK_REFUSES(MCKullbackLeiblerDivergence({.device = "cuda"}), "cuda");
  CHECK_REFUSES(generalized_jensen_shannon_divergence(Normal(), Laplace(), {.device = "cuda"}),
                "cuda");
}

TEST_CASE("the plain trainer teaches an operator network of two inputs, and resumes") {
  Context context(1);
  const Tensor x = randn({64, 5, 2}, context);
  const Tensor f = randn({64, 1, 2}, context);
  const MultiInputDataset data{{x, f}, sum(x * f, -1, true)};
  const test::ScratchFolder folder;
  const auto train = [&](Index epochs, const std::string& from,
                         std::optional<double> tolerance = {}) {
    DeepOperatorNetwork net(Linear(2, 4), Linear(2, 4, {.seed = 1}));
    Adam adam(net.parameters(), {.lr = 0.05});
    Trainer trainer(net, adam, {.epochs = epochs, .tolerance = tolerance});
    if (!from.empty()) {
      load_checkpoint(from, trainer);
    }
    const PlainHistory history = trainer.run(data, data);
    save_checkpoint(folder.path("run"), trainer);
    CHECK(history.test_loss.back() ==
          near(mse_loss(net({x, f}, context), data.targets).item(), 1e-4));
    CHECK_REFUSES(net(x, context), "number of inputs must be 2");
    return history.train_loss;
  };
  const Numbers whole = train(60, "");
  CHECK(whole.back() < 1e-3 * whole.front());
  CHECK(train(60, "", whole[9]).size() <= 10);
  CHECK(train(60, folder.path("run")) == whole);
}

TEST_CASE("a regressor has the same bits on any number of threads, and from its file") {
  Context context(1);
  const Tensor x = randn({20, 2}, context);
  const auto fitted = [&](Index threads) {
    const Index before = get_threads();
    set_threads(threads);
    BayesianRegressor model = BayesianRegressor({{3}, 1}).fit(x, sin(x));
    set_threads(before);
    return model;
  };
  const test::ScratchFolder folder;
  fitted(3).save(folder.path("model"));
  CHECK(BayesianRegressor::load(folder.path("model")).predict_interval(x).first.values() ==
        fitted(1).predict_interval(x).first.values());
  CHECK_REFUSES(BayesianRegressor().predict(x), "not fitted");
  CHECK_REFUSES(BayesianRegressor().fit(log(x), x), "must be finite, but row");
  CHECK_REFUSES(BayesianRegressor({{1 << 20, 1 << 20}}).fit(x, x), "at most 2^28");
  CHECK_REFUSES(BayesianClassifier().fit(x, sum(x, 1)), "whole number");
}

}  // namespace
}  // namespace relent::nn
