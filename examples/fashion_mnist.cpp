// Classifies Fashion-MNIST (Xiao, Rasul and Vollgraf 2017) with a Bayesian convolutional network,
// once with the KL loss and once with a JS loss.
//
// Usage: example_fashion_mnist [--short] [FOLDER]
// FOLDER holds the four .gz files. By default it is that of Debian's dataset-fashion-mnist.
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <memory>
#include <relent/relent.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace relent;

struct Recipe {
  Index train_images = 60'000;
  Index test_images = 10'000;
  Index epochs = 10;
  Index batch_size = 128;
  /// Of the weights, for a prediction.
  Index draws = 16;
  /// The program fails outside these.
  double least_accuracy = 0.88;
  double most_calibration_error = 0.05;
};

constexpr Recipe short_recipe{.train_images = 5000,
                              .test_images = 1000,
                              .epochs = 2,
                              .batch_size = 64,
                              .draws = 2,
                              .least_accuracy = 0.65,
                              .most_calibration_error = 0.15};

/// The first `count` items of a gzipped IDX file of bytes. Its header is the bytes 0, 0, 8 and the
/// number of axes, then each axis's length as a big-endian 32-bit number.
Tensor read_idx(const std::string& path, Index count, const Shape& item_shape) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    throw std::runtime_error("cannot open " + path + ", which dataset-fashion-mnist installs");
  }
  const auto read = [&](Index size) {
    std::vector<unsigned char> bytes(size);
    if (gzfread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) {
      throw std::runtime_error(path + " is cut short or damaged");
    }
    return bytes;
  };
  const auto read_number = [&] {
    Index number = 0;
    for (const unsigned char byte : read(4)) {
      number = 256 * number + byte;
    }
    return number;
  };

  bool fits = read_number() == 0x801 + std::ssize(item_shape) && read_number() >= count;
  Index item_size = 1;
  for (const Index length : item_shape) {
    fits = fits && read_number() == length;
    item_size *= length;
  }
  if (!fits) {
    throw std::runtime_error(path + " lacks the header of Fashion-MNIST");
  }
  std::vector<Tensor> items(count);
  for (Tensor& item : items) {
    const std::vector<unsigned char> bytes = read(item_size);
    item = Tensor(std::vector<double>(bytes.begin(), bytes.end()), item_shape);
  }
  return stack(items);
}

nn::Dataset read_images(const std::string& prefix, Index count) {
  // Of the training set's pixels.
  constexpr double centre = 73;
  constexpr double deviation = 90;
  Tensor pixels = read_idx(prefix + "-images-idx3-ubyte.gz", count, {28, 28});
  pixels = pixels - centre;
  return {expand_dims(pixels / deviation, 1),
          read_idx(prefix + "-labels-idx1-ubyte.gz", count, {})};
}

nn::Sequential make_network() {
  // Narrow posteriors let the means find a fit before the divergence widens them.
  const nn::BayesianOptions options{.posterior_mu_initial = {0, 0.05},
                                    .posterior_rho_initial = {-5, 0.1}};
  nn::Sequential network;
  // ReLU and a maximum commute, and pooling first leaves ReLU a quarter of the work.
  network.add<nn::BayesianConv2d>(1, 16, 5, options);
  network.add<nn::MaxPool2d>(2);
  network.add<nn::ReLU>();
  network.add<nn::BayesianConv2d>(16, 32, 5, options);
  network.add<nn::MaxPool2d>(2);
  network.add<nn::ReLU>();
  network.add<nn::Flatten>();
  network.add<nn::BayesianLinear>(32 * 4 * 4, 128, options).set_local_reparameterization();
  network.add<nn::ReLU>();
  network.add<nn::BayesianLinear>(128, 10, options).set_local_reparameterization();
  return network;
}

struct Scores {
  double accuracy = 0;
  /// The mean gap between confidence and accuracy, over 15 equal bins of confidence that are
  /// weighted by their images (Guo et al. 2017).
  double calibration_error = 0;
};

Scores score(const nn::ClassPrediction& prediction, const Tensor& targets) {
  const std::vector<double> confidences = max(prediction.probabilities(), -1).values();
  const std::vector<double> mistakes = (prediction.labels() - targets).values();
  const auto count = static_cast<double>(mistakes.size());
  constexpr Index bins = 15;
  std::array<double, bins> gaps{};
  for (Index i = 0; i < std::ssize(mistakes); ++i) {
    const Index bin = std::min(static_cast<Index>(confidences[i] * bins), bins - 1);
    gaps[bin] += confidences[i] - (mistakes[i] == 0 ? 1 : 0);
  }
  Scores scores{.accuracy = static_cast<double>(std::ranges::count(mistakes, 0.0)) / count};
  for (const double gap : gaps) {
    scores.calibration_error += std::abs(gap) / count;
  }
  return scores;
}

/// Returns whether the scores are as good as the recipe asks.
template <class Divergence>
bool classify(const char* name, const Divergence& divergence, const nn::Dataset& train,
              const nn::Dataset& test, const Recipe& recipe) {
  nn::Sequential network = make_network();
  nn::Adam adam(network.parameters(), {.lr = 3e-3});
  nn::BBBTrainer trainer(network, adam,
                         {.epochs = recipe.epochs,
                          .batch_size = recipe.batch_size,
                          .loss = nn::cross_entropy,
                          .divergence = divergence,
                          .schedule = nn::cosine_schedule(recipe.epochs),
                          .progress = nn::progress_bar(std::cerr)});
  trainer.run(train);

  Context context(1);
  const Scores scores =
      score(nn::predict_classes(network, test.inputs, context, {.n_samples = recipe.draws}),
            test.targets);
  std::cout << std::fixed << std::setprecision(2) << name << ": accuracy " << 100 * scores.accuracy
            << "%, expected calibration error " << 100 * scores.calibration_error << "%\n";
  return scores.accuracy >= recipe.least_accuracy &&
         scores.calibration_error <= recipe.most_calibration_error;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const Recipe recipe = std::erase(arguments, "--short") > 0 ? short_recipe : Recipe{};
  if (arguments.size() > 1 || (!arguments.empty() && arguments[0].starts_with('-'))) {
    throw std::invalid_argument("usage: example_fashion_mnist [--short] [FOLDER]");
  }
  const std::string folder = arguments.empty() ? "/usr/share/datasets/fashion-mnist" : arguments[0];
  const nn::Dataset train = read_images(folder + "/train", recipe.train_images);
  const nn::Dataset test = read_images(folder + "/t10k", recipe.test_images);

  bool good = classify("Gaussian KL", nn::GaussianKullbackLeiblerDivergence(), train, test, recipe);
  good &= classify("generalized JS", nn::GeneralizedJensenShannonDivergence({.n_samples = 1}),
                   train, test, recipe);
  return good ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
