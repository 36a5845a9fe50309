// Times a training step for benchmarks/step.py. It prints the least seconds that a step took, as a
// mean over a run of steps, the Gaussian KL divergence after the first run, and the peak resident
// memory in KiB.
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <relent/nn/convolution.hpp>
#include <relent/nn/divergences.hpp>
#include <relent/nn/layers.hpp>
#include <relent/nn/losses.hpp>
#include <relent/nn/optimizers.hpp>
#include <relent/nn/pooling.hpp>
#include <relent/operations.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "peak_memory.hpp"

namespace {

using namespace relent;

// As in benchmarks/step.py.
constexpr Index image_side = 28;
constexpr Index kernel_size = 5;

/// Convolutions between the channels, if there are any, and then linear layers between the widths.
nn::Sequential make_network(const std::vector<Index>& channels, const std::vector<Index>& widths) {
  nn::Sequential net;
  for (std::size_t i = 1; i < channels.size(); ++i) {
    net.add<nn::BayesianConv2d>(channels[i - 1], channels[i], kernel_size);
    net.add<nn::MaxPool2d>(2);
    net.add<nn::ReLU>();
  }
  if (!channels.empty()) {
    net.add<nn::Flatten>();
  }
  for (std::size_t i = 1; i < widths.size(); ++i) {
    if (i > 1) {
      net.add<nn::ReLU>();
    }
    net.add<nn::BayesianLinear>(widths[i - 1], widths[i])
        .set_local_reparameterization(!channels.empty());
  }
  return net;
}

std::vector<Index> numbers_in(std::span<const std::string> words) {
  std::vector<Index> numbers(words.size());
  std::ranges::transform(words, numbers.begin(),
                         [](const std::string& text) { return std::stoll(text); });
  return numbers;
}

void time_step(const std::vector<std::string>& arguments) {
  using Clock = std::chrono::steady_clock;

  const auto mark = std::ranges::find(arguments, "channels");
  const bool takes_images = mark != arguments.end();
  const std::vector<Index> numbers = numbers_in({arguments.begin(), mark});
  const std::vector<Index> channels = numbers_in({takes_images ? mark + 1 : mark, arguments.end()});
  if (numbers.size() < 6 || std::ranges::min(numbers) < 1 || (takes_images && channels.empty())) {
    throw std::invalid_argument(
        "expected THREADS STEPS REPEATS BATCH WIDTH WIDTH... [channels COUNT...], all positive");
  }
  set_threads(numbers[0]);
  const Index steps = numbers[1];
  const Index repeats = numbers[2];
  const Index batch = numbers[3];
  const std::vector<Index> widths(numbers.begin() + 4, numbers.end());

  const nn::Sequential net = make_network(channels, widths);
  const nn::GaussianKullbackLeiblerDivergence divergence;
  nn::Adam adam(net.parameters(), {.lr = 1e-3});
  Context context(7);
  const Tensor x = randn(takes_images ? Shape{batch, channels.front(), image_side, image_side}
                                      : Shape{batch, widths.front()},
                         context);
  const Tensor scores = randn({batch, widths.back()}, context);
  const Tensor y = takes_images ? argmax(scores, 1) : scores;
  const auto misfit = [&](const Tensor& output) {
    return takes_images ? nn::cross_entropy(output, y) : nn::mse_loss(output, y);
  };

  const auto time_run = [&] {
    const Clock::time_point start = Clock::now();
    for (Index step = 0; step < steps; ++step) {
      const Tensor loss = misfit(net(x, context)) + 1e-3 * divergence(net, context);
      adam.step(backward(loss));
    }
    return std::chrono::duration<double>(Clock::now() - start).count() / static_cast<double>(steps);
  };
  double seconds = time_run();
  const double kl = divergence(net, context).item();
  for (Index repeat = 1; repeat < repeats; ++repeat) {
    seconds = std::min(seconds, time_run());
  }
  std::cout << std::setprecision(17) << seconds << ' ' << kl << ' ' << peak_kibibytes() << '\n';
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
