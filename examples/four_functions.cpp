// UQpy's four divergence functions: two closed forms for normals, and two Monte Carlo estimates
// for any distributions.
#include <iostream>
#include <relent/relent.hpp>
#include <vector>

int main() {
  using namespace relent;

  // Two normal posteriors. The prior's arrays have one element, which stands for all.
  const std::vector<double> mu{0, 1};
  const std::vector<double> sigma{1, 2};
  const std::vector<double> prior_mu{0};
  const std::vector<double> prior_sigma{0.5};

  const Estimate gaussian_kl =
      gaussian_kullback_leibler_divergence(mu, sigma, prior_mu, prior_sigma, Reduction::mean);
  std::cout << "Gaussian KL, the mean of the pairs:\n" << gaussian_kl << "\n\n";

  const Estimate geometric_js =
      geometric_jensen_shannon_divergence(mu, sigma, prior_mu, prior_sigma, 0.5, Reduction::none);
  std::cout << "Geometric JS, each pair:\n" << geometric_js << "\n\n";

  // Lists pair up item by item, and may mix families.
  const std::vector<AnyDistribution> posteriors{Normal(0, 1), Gamma(2)};
  const std::vector<AnyDistribution> priors{Normal(1, 2), Gamma(3)};

  const Estimate kl =
      mc_kullback_leibler_divergence(posteriors, priors, {.n_samples = 5000, .seed = 1});
  std::cout << "Monte Carlo KL, the sum of the pairs:\n" << kl << "\n\n";

  const Estimate js = generalized_jensen_shannon_divergence(
      posteriors, priors, {.alpha = 0.3, .reduction = Reduction::none, .seed = 1});
  std::cout << "Generalized JS, each pair:\n" << js << '\n';
}
