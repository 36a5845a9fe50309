// Fits y = 0.4 sin 4x + 0.5 cos 12x with a Bayesian network, once with each divergence loss.
#include <cmath>
#include <iostream>
#include <relent/relent.hpp>

namespace {

using namespace relent;

constexpr double noise = 0.1;

Tensor curve(const Tensor& x) { return 0.4 * sin(4 * x) + 0.5 * cos(12 * x); }

/// Returns whether the mean prediction is nearer to the curve than the data are.
bool fit(const char* name, const nn::DivergenceLoss& divergence) {
  Context context(1);
  const Tensor x = reshape(linspace(-1, 1, 200), {-1, 1});
  const Tensor y = curve(x) + noise * randn(x.shape(), context);

  // The first layer's prior is wide, since the curve turns quickly.
  nn::Sequential network;
  network.add<nn::BayesianLinear>(
      1, 24, nn::BayesianOptions{.prior_sigma = 5, .posterior_mu_initial = {0, 5}});
  network.add<nn::Tanh>();
  network.add<nn::BayesianLinear>(
      24, 1, nn::BayesianOptions{.prior_sigma = 0.5, .posterior_rho_initial = {-5, 0.1}});

  constexpr int steps = 10'000;
  const Tensor variance = full({}, noise * noise);
  nn::Adam adam(network.parameters());
  for (int step = 0; step < steps; ++step) {
    adam.set_lr(0.03 * (steps - step) / steps);
    const Tensor misfit = nn::gaussian_nll_loss(network(x, context), y, variance, Reduction::sum);
    adam.step(backward(misfit + divergence(network, context)));
  }

  const NoGrad no_grad;
  std::vector<Tensor> draws(200);
  for (Tensor& draw : draws) {
    draw = network(x, context);
  }
  const Tensor predictions = stack(draws);
  const double error = std::sqrt(nn::mse_loss(mean(predictions, 0), curve(x)).item());
  const double spread = std::sqrt(mean(var(predictions, 0)).item());
  std::cout << name << ": error " << error << ", spread " << spread << '\n';
  return error < noise;
}

}  // namespace

int main() {
  bool good = fit("Gaussian KL", nn::GaussianKullbackLeiblerDivergence());
  good &= fit("geometric JS", nn::GeometricJensenShannonDivergence({.alpha = 0.01}));
  good &= fit("Monte Carlo KL, Student t prior",
              nn::MCKullbackLeiblerDivergence({.prior_distribution = StudentT(4), .n_samples = 8}));
  good &= fit("generalized JS", nn::GeneralizedJensenShannonDivergence({.n_samples = 8}));
  return good ? 0 : 1;
}
