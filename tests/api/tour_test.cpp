// The lines that the interface was designed around.
#include <doctest/doctest.h>

#include <cmath>
#include <iostream>
#include <relent/relent.hpp>
using namespace relent;

TEST_CASE("the tour") {
  // clang-format off
// One function computes every Divergence, for a pair or for lists. kl_divergence is its only shorthand.
Estimate e = kl_divergence(Gamma(2.5), Lognormal(0.8));
e = estimate(Divergence::js(0.3), Normal(0, 1), parse_distribution("cauchy(0, 2)"), {.method = Method::qmc, .seed = 7});
std::cout << e << e.value() << e.std_error();

// UQpy's four functions, under its names and with its defaults: 1000 samples, alpha 0.5, sum.
std::vector<AnyDistribution> posteriors{Normal(0, 1), Gamma(2)}, priors{Normal(1, 2), Gamma(3)};
double kl = mc_kullback_leibler_divergence(posteriors, priors, {.n_samples = 5000}).value();
auto each = generalized_jensen_shannon_divergence(posteriors, priors, {.alpha = 0.3, .reduction = Reduction::none}).values();
std::vector<double> mu{0, 1}, sigma{1, 2}, prior_mu{0}, prior_sigma{0.1};  // one element stands for all
kl = gaussian_kullback_leibler_divergence(mu, sigma, prior_mu, prior_sigma, Reduction::mean).value();
each = geometric_jensen_shannon_divergence(mu, sigma, prior_mu, prior_sigma, 0.5, Reduction::none).values();

class Gain : public nn::NormalBayesianLayer {
 public:
  explicit Gain(Index n, const nn::BayesianOptions& options = {})
      : NormalBayesianLayer({{"gain", Shape{n}}, {"bias", std::nullopt}}, options) {}
  Tensor forward(const Tensor& x, Context& context) const override { return x * get_bayesian_weights(context)[0]; }
  std::string extra_repr() const override { return ""; }
};

nn::Sequential net;
net.add<nn::BayesianLinear>(8, 50);
net.add<nn::ReLU>();
net.add<nn::BayesianLinear>(50, 1);
nn::GaussianKullbackLeiblerDivergence divergence;
nn::GeneralizedJensenShannonDivergence other({.prior_distribution = StudentT(4), .n_samples = 8});
nn::Adam adam(net.parameters(), {.lr = 1e-3});
Context context(7);
Tensor x = randn({32, 8}, context), y = randn({32, 1}, context);
Tensor loss = nn::mse_loss(net(x, context), y) + 1e-3 * divergence(net, context);
adam.step(backward(loss));
double reported = loss.item();
  // clang-format on

  CHECK(e.method() == Method::qmc);
  CHECK(e.seed() == 7);
  CHECK(e.value() > 0);
  CHECK(e.value() < -0.7 * std::log(0.3) - 0.3 * std::log(0.7));
  CHECK(kl == doctest::Approx((std::log(0.1) + 49.5 + std::log(0.05) + 249.5) / 2));
  CHECK(each.size() == 2);
  CHECK(Gain(8)(x, context).shape() == x.shape());
  CHECK(other(net, context).item() > 0);
  CHECK(reported > 0);
}
