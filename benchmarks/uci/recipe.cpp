#include "recipe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <relent/nn/layers.hpp>
#include <relent/operations.hpp>

#include "data_set.hpp"

namespace relent::uci {
namespace {

double env(const char* n, double d) {
  const char* v = getenv(n);
  return v ? atof(v) : d;
}

constexpr Index hidden_units = 50;
const Index batch_size = env("BS", 64);
const Index steps = env("STEPS", 10'000);
constexpr Index folds = 5;
/// The weights of the divergence that are tried. Mean-field posteriors underfit at 1.
constexpr std::array betas{1.0, 0.1, 0.01};

/// Gives each column a mean of 0 and, unless it is constant, a deviation of 1.
struct Standardiser {
  explicit Standardiser(const Tensor& table) : centre(mean(table, 0)) {
    std::vector<double> deviations = sqrt(var(table, 0)).values();
    const std::vector<double> ranges = (max(table, 0) - min(table, 0)).values();
    for (std::size_t column = 0; column < ranges.size(); ++column) {
      deviations[column] = ranges[column] > 0 ? deviations[column] : 1;
    }
    scale = Tensor(deviations, centre.shape(), DType::float64);
  }

  Tensor operator()(const Tensor& table) const {
    return ((table - centre) / scale).to(DType::float32);
  }

  Tensor centre;
  Tensor scale;
};

nn::Prediction train_and_predict(const nn::Dataset& train, const Tensor& inputs, double beta,
                                 std::uint64_t seed) {
  const Standardiser x(train.inputs);
  const Standardiser y(train.targets);
  const nn::BayesianOptions options{.prior_sigma = env("PS", 1),
                                    .posterior_mu_initial = {0, env("MI", 0.2)},
                                    .posterior_rho_initial = {env("RHO", -5), 0.1}};
  nn::Sequential net(seed);
  net.add<nn::BayesianLinear>(inputs.shape()[1], hidden_units, options)
      .set_local_reparameterization();
  if (env("ACT", 0) == 0)
    net.add<nn::ReLU>();
  else if (env("ACT", 0) == 1)
    net.add<nn::GELU>();
  else
    net.add<nn::Tanh>();
  net.add<nn::BayesianLinear>(hidden_units, 1, options).set_local_reparameterization();

  const Index batches = (train.inputs.shape()[0] - 1) / batch_size + 1;
  const Index epochs = std::max<Index>(steps / batches, 10);
  nn::Adam adam(net.parameters(), {.lr = env("LR", 0.01)});
  nn::BBBTrainer trainer(net, adam,
                         {.epochs = epochs,
                          .batch_size = batch_size,
                          .beta = beta,
                          .schedule = nn::cosine_schedule(epochs),
                          .seed = seed});
  trainer.run({x(train.inputs), y(train.targets)});

  Context context(seed);
  const nn::Prediction standard =
      nn::predict(net, x(inputs), trainer.noise(), context, {.n_samples = 500});
  return {standard.draws() * y.scale + y.centre, standard.noise_spread() * y.scale};
}

nn::Prediction with_noise_times(const nn::Prediction& prediction, double factor) {
  return {prediction.draws(), factor * prediction.noise_spread()};
}

}  // namespace

nn::Prediction learn_and_predict(const nn::Dataset& train, const Tensor& inputs,
                                 std::uint64_t seed) {
  return with_noise_times(train_and_predict(train, inputs, env("BETA", 1), seed), env("F", 1));
}

}  // namespace relent::uci
