#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <relent/relent.hpp>
#include <sstream>

#include "support/checks.hpp"

namespace relent::test {
namespace {

constexpr DType f64 = DType::float64;

/// Targets are 2x + 1 with noise.
nn::Dataset line(Index count, double noise, std::uint64_t seed = 1) {
  Context context(seed);
  const Tensor x = randn({count, 1}, context, f64);
  return {x, 2 * x + 1 + noise * randn({count, 1}, context, f64)};
}

nn::BayesianLinear wide_prior_line() { return {1, 1, {.prior_sigma = 3, .dtype = f64}}; }

/// The inputs that the model gets in each step, where each is its own row number.
std::vector<std::vector<double>> batches_of(const nn::TrainerOptions& options) {
  nn::BayesianLinear model = wide_prior_line();
  std::vector<std::vector<double>> batches;
  model.register_forward_pre_hook([&](const nn::Module&, const Tensor& x) {
    batches.push_back(x.values());
    return Tensor();
  });
  nn::SGD sgd(model.parameters(), {.lr = 0});
  const Tensor rows = reshape(linspace(0, 99, 100, f64), {100, 1});
  nn::BBBTrainer(model, sgd, options).run({rows, rows});
  return batches;
}

Tensor no_misfit(const Tensor& output, const Tensor&, Reduction) { return 0 * sum(output); }

TEST_CASE("an epoch counts the divergence once, in its history and in its steps") {
  nn::BayesianLinear model = wide_prior_line();
  const Parameter mu = model.parameter("weight_mu");
  const double start = mu.value().item();
  nn::SGD sgd(model.parameters(), {.lr = 32});
  const auto sloped = [&](const nn::Module&, Context&) {
    return 7 + sum(mu.value() - mu.value().detach());
  };
  const nn::History history =
      nn::BBBTrainer(model, sgd,
                     {.epochs = 1, .beta = 0.5, .loss = no_misfit, .divergence = sloped})
          .run(line(100, 1));
  CHECK(history.train_divergence[0] == near(7, 1e-14));
  CHECK(history.train_loss[0] == near(3.5, 1e-14));
  CHECK(mu.value().item() == near(start - 0.5, 1e-14));
  CHECK(std::isnan(history.test_nll[0]));
}

TEST_CASE("the default loss is minus the evidence lower bound") {
  nn::BayesianLinear model(1, 1, {.sampling = false, .dtype = f64});
  nn::SGD still(model.parameters(), {.lr = 0});
  const nn::Dataset train = line(100, 1);
  const nn::Dataset test = line(45, 1, 2);
  const nn::History history =
      nn::BBBTrainer(model, still, {.epochs = 2, .n_samples = 3, .noise = 0.5}).run(train, test);
  Context context(0);
  const auto nll = [&](const nn::Dataset& data) {
    return nn::gaussian_nll_loss(model(data.inputs, context), data.targets, full({}, 0.25, f64),
                                 Reduction::sum)
        .item();
  };
  const double kl = nn::GaussianKullbackLeiblerDivergence()(model, context).item();
  REQUIRE(history.train_loss.size() == 2);
  CHECK(history.train_nll[1] == near(nll(train), 1e-13));
  CHECK(history.train_divergence[1] == near(kl, 1e-13));
  CHECK(history.train_loss[1] == near(nll(train) + kl, 1e-13));
  CHECK(history.test_nll[1] == near(nll(test), 1e-13));
}

TEST_CASE("each epoch takes every example once, in an order that the seed decides") {
  const auto batches = batches_of({.epochs = 2, .seed = 5});
  REQUIRE(batches.size() == 8);
  CHECK(batches[2].size() == 32);
  CHECK(batches[3].size() == 4);
  std::vector<double> seen;
  for (std::size_t i = 0; i < 4; ++i) {
    std::ranges::transform(batches[i], std::back_inserter(seen),
                           [](double row) { return std::round(row); });
  }
  std::vector<double> all(100);
  std::iota(all.begin(), all.end(), 0);
  CHECK(std::ranges::is_permutation(seen, all));
  CHECK(batches[0] != batches[4]);
  CHECK(batches == batches_of({.epochs = 2, .seed = 5}));
  CHECK(batches != batches_of({.epochs = 2, .seed = 6}));
  CHECK(std::ranges::is_sorted(batches_of({.epochs = 1, .shuffle = false})[0]));
}

TEST_CASE("a line reaches its exact posterior and its noise, in any units") {
  for (const double unit : {1.0, 1e3}) {
    nn::Dataset data = line(400, 0.3);
    data.targets = data.targets * unit;
    nn::BayesianLinear model(1, 1, {.prior_sigma = 3 * unit, .dtype = f64});
    nn::Adam adam(model.parameters(), {.lr = 0.03 * unit});
    // Adam moves rho by the same steps as mu, so in large units only the means are learned.
    model.sample(unit == 1);
    nn::BBBTrainer trainer(model, adam, {.epochs = 400, .schedule = nn::cosine_schedule(400)});
    trainer.run(data);
    const double noise = trainer.noise().item();
    CHECK(noise == near(0.3 * unit, 0.2));
    CHECK(model.parameter("weight_mu").value().item() == near(2 * unit, 0.05));
    CHECK(adam.lr() == 0.03 * unit);
    if (unit == 1) {
      CHECK(softplus(model.parameter("bias_rho").value()).item() == near(noise / 20, 0.25));
    }
  }
}

TEST_CASE("beta rises over the warm-up") {
  nn::BayesianLinear model = wide_prior_line();
  nn::SGD still(model.parameters(), {.lr = 0});
  const nn::History history =
      nn::BBBTrainer(model, still,
                     {.epochs = 5, .batch_size = 10, .loss = no_misfit, .warmup_epochs = 4})
          .run(line(10, 1));
  for (std::size_t epoch = 0; epoch < 5; ++epoch) {
    const double beta = std::min(static_cast<double>(epoch + 1) / 4, 1.0);
    CHECK(history.train_loss[epoch] == near(beta * history.train_divergence[epoch], 1e-14));
  }
}

TEST_CASE("early stopping puts back the best parameters") {
  nn::BayesianLinear model(1, 1, {.sampling = false, .prior_sigma = 3, .dtype = f64});
  nn::SGD sgd(model.parameters(), {.lr = 0.02});
  // The slope passes that of the test data on its way to 2.
  nn::Dataset test = line(50, 0, 2);
  test.targets = 0.5 * test.targets;
  std::vector<double> slopes;
  const auto record = [&](const nn::BBBTrainer&) {
    slopes.push_back(model.parameter("weight_mu").value().item());
    return true;
  };
  nn::BBBTrainer trainer(model, sgd, {.noise = 1, .patience = 3, .progress = record});
  const nn::History history = trainer.run(line(100, 0), test);
  const auto best = std::ranges::min_element(history.test_nll) - history.test_nll.begin();
  CHECK(trainer.stopped_early());
  CHECK(best > 0);
  CHECK(std::ssize(history.test_nll) == best + 4);
  CHECK(model.parameter("weight_mu").value().item() == slopes[best]);
}

TEST_CASE("a run that is stopped and taken up again has the bits of an unbroken one") {
  const auto losses = [](bool interrupt) {
    nn::BayesianLinear model = wide_prior_line();
    nn::Adam adam(model.parameters());
    nn::BBBTrainer trainer(
        model, adam, {.epochs = 2, .progress = [=](const nn::BBBTrainer&) { return !interrupt; }});
    CHECK(trainer.run(line(50, 1)).train_loss.size() == (interrupt ? 1 : 2));
    trainer.set_epochs(3);
    trainer.run(line(50, 1));
    return trainer.run(line(50, 1)).train_loss;
  };
  CHECK(losses(true) == losses(false));
}

TEST_CASE("a loss that turns NaN names its step, and leaves the parameters finite") {
  nn::BayesianLinear model = wide_prior_line();
  nn::Adam adam(model.parameters());
  int calls = 0;
  const auto failing = [&](const Tensor& output, const Tensor& target, Reduction reduction) {
    return nn::mse_loss(output, target, reduction) * (++calls == 7 ? std::nan("") : 1);
  };
  CHECK_THROWS_WITH_AS(nn::BBBTrainer(model, adam, {.loss = failing}).run(line(100, 1)),
                       doctest::Contains("NaN at step 3 of epoch 2"), std::runtime_error);
  CHECK(std::isfinite(model.parameter("weight_mu").value().item()));
}

TEST_CASE("the progress bar ends on a full line") {
  nn::BayesianLinear model = wide_prior_line();
  nn::Adam adam(model.parameters());
  std::ostringstream out;
  nn::BBBTrainer(model, adam, {.epochs = 4, .progress = nn::progress_bar(out)})
      .run(line(10, 1), line(5, 1));
  CHECK(out.str().starts_with("\r[#####...............] 1/4, loss "));
  CHECK(out.str().c_str() == doctest::Contains("[####################] 4/4"));
  CHECK(out.str().c_str() == doctest::Contains(", test "));
  CHECK(out.str().ends_with('\n'));
}

TEST_CASE("schedules") {
  CHECK(nn::cosine_schedule(6)(0) == 1);
  CHECK(nn::cosine_schedule(6)(2) == near(0.75, 1e-15));
  CHECK(nn::cosine_schedule(6)(9) == 0);
  CHECK(nn::step_schedule(3, 0.5)(2) == 1);
  CHECK(nn::step_schedule(3, 0.5)(6) == 0.25);
}

TEST_CASE("the trainer refuses what cannot be meant") {
  nn::BayesianLinear model = wide_prior_line();
  nn::Adam adam(model.parameters());
  nn::Adam foreign(wide_prior_line().parameters());
  const nn::Dataset data = line(10, 1);
  const auto run = [&](const nn::Dataset& train, const nn::TrainerOptions& options = {}) {
    return nn::BBBTrainer(model, adam, options).run(train);
  };
  CHECK_REFUSES(nn::BBBTrainer(model, foreign), "none of the model's parameters");
  CHECK_REFUSES(run(data, {.batch_size = 0}), "batch_size");
  CHECK_REFUSES(run(data, {.beta = -1}), "beta");
  CHECK_REFUSES(run(data, {.patience = 2}), "needs test data");
  CHECK_REFUSES(run(data, {.loss = nn::mse_loss, .noise = 1}), "default loss");
  CHECK_REFUSES(run({data.inputs, line(9, 1).targets}), "9");
  CHECK_REFUSES(run({data.inputs, reshape(data.targets, {10})}), "reshape");
  CHECK_REFUSES(run({}), "training");
  CHECK_REFUSES(nn::BBBTrainer(model, adam).noise(), "first epoch");
}

}  // namespace
}  // namespace relent::test
