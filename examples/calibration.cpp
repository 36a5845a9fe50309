// Calibrates a cooling curve, excess = start * exp(-rate * time), on six noisy readings. It prints
// the evidence, what the readings taught, and how good two normal approximations are.
#include <array>
#include <cmath>
#include <iostream>
#include <relent/relent.hpp>

namespace {

using namespace relent;

double log_posterior(const AnyDistribution& prior, double start, double rate) {
  constexpr std::array readings{7.9, 3.1, 2.6, 0.2, 1.3, -0.4};
  static const Normal noise(0, 1);
  double sum = prior.log_pdf(std::vector{start, rate})[0];
  double time = 0;
  for (const double reading : readings) {
    sum += noise.log_pdf(reading - start * std::exp(-rate * ++time));
  }
  return sum;
}

/// The normal at the mode whose precision is minus the Hessian, by Newton's method from a guess.
MultivariateNormal laplace_approximation(const AnyDistribution& prior, double start, double rate) {
  constexpr double h = 1e-4;
  Matrix covariance;
  for (int step = 0; step < 20; ++step) {
    const auto f = [&](int i, int j) { return log_posterior(prior, start + i * h, rate + j * h); };
    const double a = (2 * f(0, 0) - f(1, 0) - f(-1, 0)) / (h * h);
    const double b = (f(1, -1) + f(-1, 1) - f(1, 1) - f(-1, -1)) / (4 * h * h);
    const double c = (2 * f(0, 0) - f(0, 1) - f(0, -1)) / (h * h);
    const double determinant = a * c - b * b;
    covariance = {{c / determinant, -b / determinant}, {-b / determinant, a / determinant}};
    const std::array slope{(f(1, 0) - f(-1, 0)) / (2 * h), (f(0, 1) - f(0, -1)) / (2 * h)};
    start += covariance[0][0] * slope[0] + covariance[0][1] * slope[1];
    rate += covariance[1][0] * slope[0] + covariance[1][1] * slope[1];
  }
  return MultivariateNormal({start, rate}, covariance);
}

}  // namespace

int main() {
  const JointIndependent prior({Lognormal(1, 0, 10), Lognormal(1, 0, 0.5)});
  const Unnormalized posterior(
      [&](Values points) {
        std::vector<double> logs;
        for (std::size_t i = 0; i < points.size(); i += 2) {
          logs.push_back(log_posterior(prior, points[i], points[i + 1]));
        }
        return logs;
      },
      prior);
  std::cout << "Log evidence\n" << log_normalizer(posterior, {.seed = 1}) << "\n\n";
  std::cout << "Information gain, in nats\n" << kl_divergence(posterior, prior) << "\n\n";

  const MultivariateNormal laplace = laplace_approximation(prior, 13, 0.6);
  std::cout << "KL from the Laplace approximation " << laplace.spec() << '\n'
            << kl_divergence(posterior, laplace) << "\n\n";
  const Approximation best = approximate(posterior, "multivariate_normal");
  std::cout << "KL from the nearest normal " << best.distribution.spec() << '\n'
            << best.estimate << '\n';
}
