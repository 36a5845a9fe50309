// A Bayesian layer of your own: each feature is multiplied by an uncertain gain.
#include <cmath>
#include <iostream>
#include <relent/relent.hpp>

using namespace relent;

class Gain : public nn::NormalBayesianLayer {
 public:
  explicit Gain(Index n, const nn::BayesianOptions& options = {})
      : NormalBayesianLayer({{"gain", Shape{n}}, {"bias", std::nullopt}}, options) {}
  Tensor forward(const Tensor& x, Context& context) const override {
    return x * get_bayesian_weights(context)[0];
  }
  [[nodiscard]] std::string extra_repr() const override { return ""; }
};

int main() {
  Context context(7);
  const double noise = 0.1;
  const Tensor true_gain({0.5, -1, 2}, {3});
  const Tensor x = randn({100, 3}, context);
  const Tensor y = x * true_gain + noise * randn(x.shape(), context);

  const Gain layer(3, {.prior_sigma = 1});
  const nn::GaussianKullbackLeiblerDivergence divergence;
  nn::Adam adam(layer.parameters(), {.lr = 0.01});
  for (int step = 0; step < 3000; ++step) {
    const Tensor misfit =
        nn::gaussian_nll_loss(layer(x, context), y, full({}, noise * noise), Reduction::sum);
    adam.step(backward(misfit + divergence(layer, context)));
  }

  const Tensor gain = layer.parameter("gain_mu");
  std::cout << layer << "\nmeans:      " << gain
            << "\ndeviations: " << softplus(layer.parameter("gain_rho")) << '\n';
  return max(abs(gain - true_gain)).item() < 0.1 ? 0 : 1;
}
