// A distribution of your own needs a sampler and a log density.
#include <cmath>
#include <iostream>
#include <limits>
#include <relent/relent.hpp>
#include <span>

/// The density 2x, from 0 to 1.
class Ramp final : public relent::DistributionContinuous1D {
 public:
  void draw(relent::RandomStream& stream, relent::Points& out) const override {
    for (double& x : out.values()) {
      x = std::sqrt(stream.uniform());
    }
  }

  void log_density(const relent::Points& points, std::span<double> out) const override {
    for (relent::Index i = 0; i < points.size(); ++i) {
      const double x = points.values()[i];
      out[i] = x > 0 && x <= 1 ? std::log(2 * x) : -std::numeric_limits<double>::infinity();
    }
  }
};

int main() {
  using namespace relent;
  const Estimate kl = estimate(Divergence::kl(), Ramp(), Uniform(0, 1), {.seed = 1});
  const double exact = std::log(2) - 0.5;
  std::cout << kl << "\nexact: " << exact << '\n';
  return std::abs(kl.value() - exact) < 0.01 ? 0 : 1;
}
