// Trains a Fourier neural operator for benchmarks/burgers.py. It writes the data and the initial
// weights to a file as doubles, and prints the test error and the least seconds of an epoch.
#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>

#include "../../examples/burgers.hpp"

int main(int argc, char** argv) try {
  using namespace relent;
  using Clock = std::chrono::steady_clock;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const Index epochs = std::stoll(words.at(0));
  set_threads(std::stoll(words.at(1)));
  Context context(1);
  const nn::Dataset train = burgers::solved(1000, context);
  const nn::Dataset test = burgers::solved(200, context);
  nn::Sequential net = burgers::fourier_operator<nn::Fourier1d>(64, nn::LinearOptions{});
  std::vector<Tensor> all{train.inputs, train.targets, test.inputs, test.targets};
  std::ranges::copy(net.parameters(), std::back_inserter(all));
  std::ofstream file(words.at(2), std::ios::binary);
  for (const Tensor& each : all) {
    file.write(reinterpret_cast<const char*>(each.values().data()), 8 * each.size());
  }

  double least = 1e9;
  Clock::time_point last = Clock::now();
  const auto time_epoch = [&](const nn::PlainHistory&) {
    least = std::min(least, std::chrono::duration<double>(Clock::now() - last).count());
    last = Clock::now();
    return true;
  };
  nn::Adam adam(net.parameters());
  nn::Trainer(net, adam,
              {.epochs = epochs,
               .batch_size = 20,
               .loss = burgers::relative_error,
               .schedule = nn::cosine_schedule(epochs),
               .shuffle = false,
               .progress = time_epoch})
      .run(train);
  std::cout << burgers::relative_error(net(test.inputs, context), test.targets).item() << ' '
            << least << '\n';
} catch (const std::exception& error) {
  std::cerr << "train_burgers EPOCHS THREADS FILE: " << error.what() << '\n';
  return 1;
}
