// Times a divergence between tensors of normals for benchmarks/closed_forms.py. It prints the least
// seconds of processor time that a call took, the value, and the sum of the absolute gradients.
#include <algorithm>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <limits>
#include <relent/nn/divergences.hpp>
#include <relent/operations.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace relent;

void time_closed_form(const std::vector<std::string>& arguments) {
  if (arguments.size() != 5) {
    throw std::invalid_argument("expected kl|geometric_js DTYPE SIZE GRADIENTS REPEATS");
  }
  const bool is_kl = arguments[0] == "kl";
  const DType dtype = arguments[1] == "float32" ? DType::float32 : DType::float64;
  const Index size = std::stoll(arguments[2]);
  const bool with_gradients = std::stoll(arguments[3]) != 0;
  const Index repeats = std::stoll(arguments[4]);
  set_threads(1);

  // As in benchmarks/closed_forms.py.
  const Parameter mu(linspace(-1, 1, size, dtype));
  const Parameter sigma(linspace(0.05, 2, size, dtype));
  const Tensor prior_mu = linspace(0.25, -0.5, size, dtype);
  const Tensor prior_sigma = linspace(1.5, 0.5, size, dtype);
  const auto divergence = [&] {
    return is_kl ? gaussian_kullback_leibler_divergence(mu, sigma, prior_mu, prior_sigma)
                 : geometric_jensen_shannon_divergence(mu, sigma, prior_mu, prior_sigma);
  };

  double seconds = std::numeric_limits<double>::infinity();
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    const std::clock_t start = std::clock();
    if (with_gradients) {
      backward(divergence());
    } else {
      const NoGrad no_grad;
      divergence();
    }
    seconds = std::min(seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  const Gradients gradients = with_gradients ? backward(divergence()) : Gradients();
  std::cout << std::setprecision(17) << seconds << ' ' << divergence().item() << ' '
            << sum(abs(gradients[mu]) + abs(gradients[sigma])).item() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    time_closed_form({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "time_closed_form: " << error.what() << '\n';
    return 1;
  }
}
