// Times a training step for benchmarks/step.py. It prints the least seconds that a step took, as a
// mean over a run of steps, and the Gaussian KL divergence after the first run.
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <relent/nn/divergences.hpp>
#include <relent/nn/layers.hpp>
#include <relent/nn/losses.hpp>
#include <relent/nn/optimizers.hpp>
#include <relent/operations.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void time_step(const std::vector<std::string>& arguments) {
  using namespace relent;
  using Clock = std::chrono::steady_clock;

  std::vector<Index> numbers(arguments.size());
  std::transform(arguments.begin(), arguments.end(), numbers.begin(),
                 [](const std::string& text) { return std::stoll(text); });
  if (numbers.size() < 6 || *std::min_element(numbers.begin(), numbers.end()) < 1) {
    throw std::invalid_argument(
        "expected THREADS STEPS REPEATS BATCH WIDTH WIDTH..., all positive");
  }
  set_threads(numbers[0]);
  const Index steps = numbers[1];
  const Index repeats = numbers[2];
  const Index batch = numbers[3];
  const std::vector<Index> widths(numbers.begin() + 4, numbers.end());

  nn::Sequential net;
  for (std::size_t i = 1; i < widths.size(); ++i) {
    if (i > 1) {
      net.add<nn::ReLU>();
    }
    net.add<nn::BayesianLinear>(widths[i - 1], widths[i]);
  }
  const nn::GaussianKullbackLeiblerDivergence divergence;
  nn::Adam adam(net.parameters(), {.lr = 1e-3});
  Context context(7);
  const Tensor x = randn({batch, widths.front()}, context);
  const Tensor y = randn({batch, widths.back()}, context);

  const auto time_run = [&] {
    const Clock::time_point start = Clock::now();
    for (Index step = 0; step < steps; ++step) {
      const Tensor loss = nn::mse_loss(net(x, context), y) + 1e-3 * divergence(net, context);
      adam.step(backward(loss));
    }
    return std::chrono::duration<double>(Clock::now() - start).count() / static_cast<double>(steps);
  };
  double seconds = time_run();
  const double kl = divergence(net, context).item();
  for (Index repeat = 1; repeat < repeats; ++repeat) {
    seconds = std::min(seconds, time_run());
  }
  std::cout << std::setprecision(17) << seconds << ' ' << kl << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  try {
    time_step({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "time_step: " << error.what() << '\n';
    return 1;
  }
}
