// Learns y = 0.4 sin 4x + 0.5 cos 12x and its noise, and draws the 95% band in regression.svg.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <relent/relent.hpp>

int main() {
  using namespace relent;
  Context context(1);
  const auto measure = [&](Index count) {
    const Tensor x = 2 * rand({count, 1}, context) - 1;
    return nn::Dataset{x, 0.4 * sin(4 * x) + 0.5 * cos(12 * x) + 0.1 * randn(x.shape(), context)};
  };
  const nn::Dataset train = measure(300);

  // The first layer's prior is wide, since the curve turns quickly.
  nn::Sequential net;
  net.add<nn::BayesianLinear>(
      1, 24, nn::BayesianOptions{.prior_sigma = 8, .posterior_mu_initial = {0, 8}});
  net.add<nn::Tanh>();
  net.add<nn::BayesianLinear>(24, 1, nn::BayesianOptions{.prior_sigma = 0.5});
  nn::Adam adam(net.parameters(), {.lr = 0.02});
  nn::BBBTrainer trainer(net, adam,
                         {.epochs = 2000,
                          .schedule = nn::cosine_schedule(2000),
                          .warmup_epochs = 1000,
                          .progress = nn::progress_bar(std::cerr)});
  trainer.run(train);

  const nn::Dataset fresh = measure(2000);
  const nn::Prediction prediction = nn::predict(net, fresh.inputs, trainer.noise(), context);
  std::ofstream("regression.svg") << nn::to_svg(prediction, fresh.inputs, train);

  const auto [lower, upper] = prediction.interval(0.95);
  const Tensor outside = abs(fresh.targets - minimum(maximum(fresh.targets, lower), upper));
  const double coverage = static_cast<double>(std::ranges::count(outside.values(), 0.0)) / 2000;
  const double noise = trainer.noise().item();
  std::cout << "noise " << noise << ", and the band holds " << coverage << " of fresh data\n";
  return coverage > 0.9 && coverage < 0.995 && std::abs(noise - 0.1) < 0.04 ? 0 : 1;
}
