#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <relent/relent.hpp>

#include "support/checks.hpp"

namespace relent::test {
namespace {

constexpr DType f64 = DType::float64;

Tensor column(const std::vector<double>& values) {
  return Tensor(values, {std::ssize(values), 1}, f64);
}

TEST_CASE("a prediction is the mixture of normals around its draws") {
  for (const double noise : {1e-3, 0.4, 50.0}) {
    const nn::Prediction prediction(column({-1, 0.5, 4, 4.5}), full({}, noise, f64));
    const Mixture mixture({0.25, 0.25, 0.25, 0.25}, {Normal(-1, noise), Normal(0.5, noise),
                                                     Normal(4, noise), Normal(4.5, noise)});
    CHECK(prediction.mean().item() == 2);
    CHECK(prediction.weight_spread().item() == near(std::sqrt(5.375), 1e-15));
    CHECK(prediction.noise_spread().item() == noise);
    CHECK(prediction.spread().item() == near(std::sqrt(5.375 + noise * noise), 1e-15));
    CHECK(prediction.log_pdf(full({1}, 1.5, f64)).item() == near(mixture.log_pdf(1.5), 1e-13));
    for (const double level : {0.2, 0.95, 1 - 1e-9}) {
      const auto [lower, upper] = prediction.interval(level);
      CHECK(mixture.cdf(lower.item()) == near((1 - level) / 2, 1e-9));
      CHECK(mixture.cdf(upper.item()) == near((1 + level) / 2, 1e-9));
    }
  }
}

TEST_CASE("the spread of a linear layer is that of its posterior, whatever the batch size") {
  const double rho = std::log(std::expm1(0.5));
  const nn::BayesianLinear model(
      1, 1, {.posterior_mu_initial = {2, 0}, .posterior_rho_initial = {rho, 0}, .dtype = f64});
  const Tensor x = column({0, 3, -1});
  const auto predicted = [&](Index batch_size) {
    Context context(3);
    return nn::predict(model, x, zeros({}), context, {.n_samples = 4000, .batch_size = batch_size});
  };
  const nn::Prediction prediction = predicted(2);
  const double spread = 0.5 * std::sqrt(10);
  CHECK(prediction.draws().shape() == Shape{4000, 3, 1});
  CHECK_FALSE(prediction.draws().requires_grad());
  CHECK(prediction.mean().values()[1] == near(8, 0.02));
  CHECK(prediction.weight_spread().values()[1] == near(spread, 0.07));
  CHECK(prediction.interval().second.values()[1] == near(8 + 1.96 * spread, 0.04));
  CHECK(max(abs(prediction.draws() - predicted(256).draws())).item() < 1e-13);
}

TEST_CASE("the entropy of classes splits into that of the data and that of the weights") {
  Context context(4);
  const auto classes = [&](double rho) {
    const nn::BayesianLinear model(
        1, 2, false, {.posterior_mu_initial = {0, 0}, .posterior_rho_initial = {rho, 0}});
    return nn::predict_classes(model, ones({1, 1}), context, {.n_samples = 2000});
  };
  const nn::ClassPrediction sure_of_a_tie = classes(-40);
  CHECK(sure_of_a_tie.entropy().item() == near(std::numbers::ln2, 1e-12));
  CHECK(sure_of_a_tie.mutual_information().item() < 1e-12);
  const nn::ClassPrediction unsure = classes(1e4);
  CHECK(sum(unsure.probabilities()).item() == near(1, 1e-12));
  CHECK(unsure.mutual_information().item() == near(std::numbers::ln2, 0.02));

  nn::Linear fixed(1, 3, false);
  fixed.parameter("weight").set(Tensor({1, 0, -1}, {3, 1}));
  CHECK(nn::predict_classes(fixed, column({2, -2}), context).labels().values() ==
        std::vector<double>{0, 2});
}

TEST_CASE("a plot has the band, the mean and the data") {
  const Tensor x = column({2, 0, 1});
  const nn::Prediction prediction(stack({x, x + 1}), full({}, 0.1));
  const std::string svg = nn::to_svg(prediction, x, {x, x});
  for (const char* part : {"<svg", "fill-opacity", "95% interval", "mean", "data"}) {
    CHECK(svg.c_str() == doctest::Contains(part));
  }
  CHECK_REFUSES(nn::to_svg(prediction, ones({3, 2})), "one input and one output");
}

TEST_CASE("predictions refuse what cannot be meant") {
  const nn::BayesianLinear model(1, 1);
  Context context(0);
  const Tensor x = column({1, 2});
  CHECK_REFUSES(nn::predict(model, x, ones({}), context, {.n_samples = 0}), "n_samples");
  CHECK_REFUSES(nn::predict(model, x, full({}, -1), context), "noise");
  CHECK_REFUSES(nn::predict(model, x, ones({3}), context), "broadcast");
  CHECK_REFUSES(nn::predict(model, x, ones({}), context).interval(95), "level");
  CHECK_REFUSES(nn::predict(model, x, ones({}), context).log_pdf(ones({2})), "shape");
  CHECK_REFUSES(nn::predict_classes(model, x, context), "two classes");
}

}  // namespace
}  // namespace relent::test
