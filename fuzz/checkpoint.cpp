// The networks are those of the checkpoints in tests/data, so that the seeds load. Drawing their
// first weights would take most of a run, so they are built once. A load replaces all their state.
#include "nn/checkpoint/checkpoint.hpp"

#include <algorithm>
#include <sstream>
#include <string>

#include "fuzz.hpp"
#include "relent/nn/bayesian.hpp"
#include "relent/nn/layers.hpp"

namespace relent::fuzz {
namespace {

nn::Sequential one_layer() {
  nn::Sequential network;
  network.add<nn::BayesianLinear>(2, 2);
  return network;
}

nn::Sequential two_layers() {
  nn::Sequential network;
  network.add<nn::BayesianLinear>(2, 3);
  network.add<nn::Tanh>();
  network.add<nn::BayesianLinear>(3, 1);
  network.sample(false);
  return network;
}

template <class... Targets>
bool loads(const std::string& bytes, Targets&... targets) {
  std::istringstream stream(bytes);
  return accepts([&] { detail::read_checkpoint(stream, targets...); });
}

void load_weights(const std::string& bytes) {
  static nn::Sequential network = one_layer();
  loads(bytes, network);
}

void load_loop(const std::string& bytes) {
  static nn::Sequential network = two_layers();
  std::vector<Parameter> parameters = network.parameters();
  parameters.insert(parameters.begin() + 1, Parameter(ones({})));
  nn::Adam optimizer(parameters);
  Context context(0);
  const std::vector<double> before = parameters[0].value().values();
  if (loads(bytes, network, optimizer, context)) {
    optimizer.step(backward(sum(network(ones({1, 2}), context) * parameters[1].value())));
  } else {
    require(parameters[0].value().values() == before, "a refused file changes nothing");
  }
}

void load_trainer(const std::string& bytes) {
  static nn::Sequential network = two_layers();
  nn::SGD optimizer(network.parameters(), {.momentum = 0.9});
  nn::BBBTrainer trainer(network, optimizer, {.epochs = 4, .patience = 3});
  if (loads(bytes, trainer)) {
    const nn::Dataset data{ones({1, 2}), ones({1, 1})};
    try {
      trainer.run(data, data);
    } catch (const std::exception&) {
      // Any weights load, and training may rightly stop at a loss that is not finite.
      return;
    }
  }
}

/// Most edits change the header's length, and would be refused for that alone.
std::string with_length_mended(std::string bytes) {
  const auto text_end =
      std::find_if(bytes.begin() + 8, bytes.end(), [](char c) { return c < ' '; });
  const std::size_t brace = bytes.rfind("}}", text_end - bytes.begin());
  if (brace != std::string::npos && brace >= 8) {
    const std::size_t length = std::min(bytes.find_first_not_of(' ', brace + 2), bytes.size()) - 8;
    for (std::size_t i = 0; i < 8; ++i) {
      bytes[i] = static_cast<char>(length >> (8 * i));
    }
  }
  return bytes;
}

}  // namespace

void run(std::string_view bytes) {
  const std::string raw(bytes);
  load_weights(raw);
  if (raw.size() > 8) {
    const std::string mended = with_length_mended(raw);
    const bool is_trainer = mended.find("relent.trainer") != std::string::npos;
    is_trainer ? load_trainer(mended) : load_loop(mended);
  }
}

}  // namespace relent::fuzz
