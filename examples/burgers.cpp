// Learns to solve Burgers' equation with a Bayesian Fourier neural operator, and draws its 95% band
// for a fresh initial state in burgers.svg.
#include "burgers.hpp"

#include <algorithm>
#include <fstream>
#include <iostream>

int main() {
  using namespace relent;
  Context context(1);
  const nn::Dataset train = burgers::solved(400, context);
  nn::Sequential net = burgers::fourier_operator<nn::BayesianFourier1d>(
      16, nn::BayesianOptions{.prior_sigma = 0.3,
                              .posterior_mu_initial = {0, 0.15},
                              .posterior_rho_initial = {-5, 0.1}});
  constexpr Index epochs = 60;
  constexpr double noise = 0.004;
  nn::Adam adam(net.parameters(), {.lr = 0.005});
  nn::BBBTrainer(net, adam,
                 {.epochs = epochs,
                  .batch_size = 10,
                  .noise = noise,
                  .schedule = nn::cosine_schedule(epochs),
                  .progress = nn::progress_bar(std::cerr)})
      .run(train);

  const nn::Dataset fresh = burgers::solved(50, context);
  const nn::Prediction all =
      nn::predict(net, fresh.inputs, full({}, noise), context, {.n_samples = 50});
  const nn::Prediction first(squeeze(slice(all.draws(), 1, 0, 1), 1), full({}, noise));
  const Tensor truth = slice(slice(fresh.targets, 0, 0, 1), 1, 0, burgers::points, 8);
  std::ofstream("burgers.svg") << nn::to_svg(
      first, burgers::grid(), {slice(burgers::grid(), 0, 0, burgers::points, 8), truth});

  const auto [lower, upper] = all.interval();
  const Tensor outside = relu(lower - fresh.targets) + relu(fresh.targets - upper);
  const double coverage = static_cast<double>(std::ranges::count(outside.values(), 0.0)) /
                          static_cast<double>(outside.size());
  const double error = burgers::relative_error(all.mean(), fresh.targets).item();
  std::cout << "relative error " << error << ", and the band holds " << coverage
            << " of fresh solutions\n";
  return error < 0.1 && coverage > 0.8 ? 0 : 1;
}
