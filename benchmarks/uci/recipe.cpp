#include "recipe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <relent/nn/layers.hpp>
#include <relent/operations.hpp>

#include "data_set.hpp"

namespace relent::uci {
namespace {

constexpr Index hidden_units = 50;
constexpr Index batch_size = 64;
constexpr Index steps = 12'000;
constexpr Index folds = 4;

struct Setting {
  /// Independent posteriors underfit at 1.
  double beta = 1;
  double lr = 0;
  /// A share of the epochs.
  double warmup = 0;
};

/// Those that are tried, from the smoothest fit to the closest.
constexpr std::array settings{Setting{0.5, 0.002, 0}, Setting{0.25, 0.005, 0.7},
                              Setting{0.06, 0.01, 0}};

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

nn::Prediction train_and_predict(const nn::Dataset& train, const Tensor& inputs,
                                 const Setting& setting, std::uint64_t seed) {
  const Standardiser x(train.inputs);
  const Standardiser y(train.targets);
  const nn::BayesianOptions options{.prior_sigma = 1, .posterior_rho_initial = {-5, 0.1}};
  nn::Sequential net(seed);
  net.add<nn::BayesianLinear>(inputs.shape()[1], hidden_units, options)
      .set_local_reparameterization();
  net.add<nn::ReLU>();
  net.add<nn::BayesianLinear>(hidden_units, 1, options).set_local_reparameterization();

  const Index batches = (train.inputs.shape()[0] - 1) / batch_size + 1;
  const Index epochs = std::max<Index>(steps / batches, 10);
  nn::Adam adam(net.parameters(), {.lr = setting.lr});
  nn::BBBTrainer trainer(
      net, adam,
      {.epochs = epochs,
       .batch_size = batch_size,
       .beta = setting.beta,
       .schedule = nn::cosine_schedule(epochs),
       .warmup_epochs = std::llround(setting.warmup * static_cast<double>(epochs)),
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

struct Choice {
  Setting setting{};
  /// Errors on the training rows are smaller than on fresh ones, and so is the learned noise.
  double noise_factor = 1;
  double log_likelihood = -std::numeric_limits<double>::infinity();
};

/// The noise factor that suits this setting best, by cross-validation.
Choice validate(const nn::Dataset& train, const Setting& setting, std::uint64_t seed) {
  std::vector<std::pair<nn::Prediction, Tensor>> held_out;
  for (Index fold = 0; fold < folds; ++fold) {
    std::vector<Index> rows;
    for (Index row = fold; row < train.inputs.shape()[0]; row += folds) {
      rows.push_back(row);
    }
    const auto [rest, held] = hold_out(train, rows);
    held_out.emplace_back(train_and_predict(rest, held.inputs, setting, seed), held.targets);
  }
  Choice best;
  for (int quarter_octaves = -2; quarter_octaves <= 16; ++quarter_octaves) {
    Choice each{setting, std::exp2(quarter_octaves / 4.0), 0};
    for (const auto& [prediction, targets] : held_out) {
      each.log_likelihood +=
          sum(with_noise_times(prediction, each.noise_factor).log_pdf(targets)).item();
    }
    best = std::ranges::max(best, each, {}, &Choice::log_likelihood);
  }
  return best;
}

}  // namespace

nn::Prediction learn_and_predict(const nn::Dataset& train, const Tensor& inputs,
                                 std::uint64_t seed) {
  Choice best;
  for (const Setting& setting : settings) {
    best = std::ranges::max(best, validate(train, setting, seed), {}, &Choice::log_likelihood);
  }
  return with_noise_times(train_and_predict(train, inputs, best.setting, seed), best.noise_factor);
}

}  // namespace relent::uci
