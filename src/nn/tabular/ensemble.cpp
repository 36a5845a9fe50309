#include "nn/tabular/ensemble.hpp"

#include <algorithm>
#include <cmath>
#include <istream>
#include <nlohmann/json.hpp>

#include "core/cancellation.hpp"
#include "core/checks.hpp"
#include "nn/checkpoint/checkpoint.hpp"
#include "tensor/chunks.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline tabular {
namespace {

constexpr const char* architecture_key = "relent.tabular.architecture";
constexpr const char* notes_key = "relent.tabular.notes";
constexpr Index noise_width = 16;

void add_layers(nn::Module& network, Index inputs, const std::vector<Index>& hidden, Index outputs,
                const std::string& activation) {
  const auto add_linear = [&](Index width) {
    const double deviation = 1 / std::sqrt(static_cast<double>(inputs));
    network.add<nn::BayesianLinear>(std::exchange(inputs, width), width,
                                    nn::BayesianOptions{.posterior_mu_initial = {0, deviation},
                                                        .posterior_rho_initial = {-5, 0.1}});
  };
  for (const Index width : hidden) {
    add_linear(width);
    if (activation == "relu") {
      network.add<nn::ReLU>();
    } else if (activation == "silu") {
      network.add<nn::SiLU>();
    } else if (activation == "tanh") {
      network.add<nn::Tanh>();
    } else {
      refuse("its activation " + quote_name(activation) + " is unknown");
    }
  }
  add_linear(outputs);
}

/// Checks the sizes, and returns the number of weights in all the members.
double count_weights(const Architecture& shape) {
  constexpr Index widest = 1 << 20;
  require_count("the model", "the number of hidden layers", std::ssize(shape.options.hidden), 0,
                64);
  require_count("the model", "the number of folds", shape.folds, 1, 64);
  require_count("the model", "the size of a fold", std::ssize(shape.activations), 1, 64);
  Index last = require_count("the model", "the number of columns", shape.inputs, 1, widest);
  Index count = 0;
  for (const Index width : shape.options.hidden) {
    require_count("the model", "each width in hidden", width, 1, widest);
    count += std::exchange(last, width) * width;
  }
  count += last * require_count("the model", "the number of outputs", shape.outputs, 1, widest);
  return static_cast<double>(count * shape.folds * std::ssize(shape.activations));
}

const Architecture& checked_size(const Architecture& shape) {
  if (const double count = count_weights(shape); count > 0x1p28) {
    refuse_value("the model", "the number of weights in its networks", "at most 2^28", count);
  }
  return shape;
}

Architecture parse_architecture(const std::string& text) try {
  const nlohmann::json json = nlohmann::json::parse(text.substr(0, 4096));
  return {.options = {json.at("hidden"), json.at("seed")},
          .is_classifier = json.at("classifier"),
          .inputs = json.at("inputs"),
          .outputs = json.at("outputs"),
          .is_flat = json.at("flat"),
          .folds = json.at("folds"),
          .activations = json.at("activations")};
} catch (const nlohmann::json::exception& error) {
  refuse(std::string("its architecture cannot be read: ") + error.what());
}

}  // namespace

Ensemble::Ensemble(const Architecture& architecture)
    : Module(checked_size(architecture).options.seed),
      input_offset(register_buffer("input_offset", zeros({architecture.inputs}, DType::float64))),
      input_scale(register_buffer("input_scale", input_offset)),
      target_offset(
          register_buffer("target_offset", zeros({architecture.outputs}, DType::float64))),
      target_scale(register_buffer("target_scale", target_offset)),
      member_weights(register_buffer(
          "member_weights", zeros({std::ssize(architecture.activations)}, DType::float64))),
      calibration(register_buffer("calibration", ones({3, architecture.outputs}, DType::float64))),
      architecture_(architecture) {
  for (Index i = 0; i < architecture.folds * fold_size(); ++i) {
    add_layers(add<nn::Sequential>(), architecture.inputs, architecture.options.hidden,
               architecture.outputs, architecture.activations[i % fold_size()]);
  }
  if (!architecture.is_classifier) {
    add_layers(add_named<nn::Sequential>("noise"), architecture.inputs + architecture.outputs,
               {noise_width}, architecture.outputs, "tanh");
  }
}

Safetensors Ensemble::contents(const std::string& notes) const {
  const Architecture& shape = architecture_;
  Safetensors file = checkpoint_of(*this);
  file.metadata[notes_key] = notes;
  file.metadata[architecture_key] = nlohmann::json{
      {"hidden", shape.options.hidden},
      {"seed", shape.options.seed},
      {"classifier", shape.is_classifier},
      {"inputs", shape.inputs},
      {"outputs", shape.outputs},
      {"flat", shape.is_flat},
      {"folds", shape.folds},
      {"activations",
       shape.activations}}.dump();
  return file;
}

std::shared_ptr<Ensemble> Ensemble::read(std::istream& stream, bool is_classifier,
                                         std::string& notes) {
  Metadata metadata = SafetensorsReader(stream).metadata();
  const auto name = [](bool classifies) -> std::string {
    return classifies ? "BayesianClassifier" : "BayesianRegressor";
  };
  if (!metadata.contains(architecture_key)) {
    refuse("it was not saved by a " + name(is_classifier));
  }
  const Architecture shape = parse_architecture(metadata[architecture_key]);
  if (shape.is_classifier != is_classifier) {
    refuse("it holds a " + name(shape.is_classifier) + ", and not a " + name(is_classifier));
  }
  if (count_weights(shape) > static_cast<double>(stream.seekg(0, std::ios::end).tellg())) {
    refuse("its architecture has more weights than it has bytes");
  }
  auto ensemble = std::make_shared<Ensemble>(shape);
  read_checkpoint(stream, *ensemble);
  if (!is_classifier) {
    ensemble->noise_network().sample(false);
  }
  notes = std::move(metadata[notes_key]);
  return ensemble;
}

void check_table(const Tensor& x) {
  if (x.ndim() != 2 || x.size() == 0) {
    refuse("the inputs must be a table of rows and columns, but their shape is " +
           format_shape(x.shape()));
  }
  const std::vector<double> values = x.values();
  const auto bad =
      std::ranges::find_if_not(values, [](double each) { return std::isfinite(each); });
  if (const Index i = bad - values.begin(); bad != values.end()) {
    refuse("the inputs must be finite, but row " + std::to_string(i / x.shape()[1]) + " has " +
           format_number(*bad) + " in column " + std::to_string(i % x.shape()[1]));
  }
}

Tensor Ensemble::forward(const Tensor& x, Context& /*context*/) const { return standardised(x); }

Tensor Ensemble::standardised(const Tensor& x) const {
  check_table(x);
  if (x.shape()[1] != architecture_.inputs) {
    refuse_value("the model", "the number of columns", std::to_string(architecture_.inputs),
                 static_cast<double>(x.shape()[1]));
  }
  return (x - input_offset) / input_scale;
}

Tensor Ensemble::noise_variance(const Tensor& z, const Tensor& mean) const {
  Context unused(0);
  return exp(child(child_count() - 1)(concatenate({z, mean}, 1), unused));
}

DrawMoments Ensemble::moments(Index fold, Index k, const Tensor& z) const {
  constexpr int draws = 16;
  const Index position = fold * fold_size() + k;
  const Shape shape{z.shape()[0], architecture_.outputs};
  DrawMoments out{uninitialised(shape, DType::float64), uninitialised(shape, DType::float64)};
  const auto fill = [&](Index start, Index count) {
    const NoGrad no_grad;
    cancellation_point();
    const Tensor rows = slice(z, 0, start, start + count);
    Context context(position);
    Tensor total = zeros({});
    Tensor squares = total;
    for (int draw = 0; draw < draws; ++draw) {
      const Tensor output = child(position)(rows, context);
      const Tensor each = architecture_.is_classifier ? softmax(output) : output;
      total += each;
      squares += relent::square(each);
    }
    std::ranges::copy((total / draws).values(), writable<double>(out.mean) + start * shape[1]);
    std::ranges::copy((squares / draws).values(),
                      writable<double>(out.mean_square) + start * shape[1]);
  };
  parallel_for_chunks(shape[0], fill, 256);
  return out;
}

DrawMoments blended(const std::vector<DrawMoments>& members, const std::vector<double>& weights) {
  DrawMoments total{zeros({}), zeros({})};
  for (std::size_t k = 0; k < members.size(); ++k) {
    if (weights[k] > 0) {
      total.mean += weights[k] * members[k].mean;
      total.mean_square += weights[k] * members[k].mean_square;
    }
  }
  return total;
}

std::pair<Tensor, Tensor> Ensemble::mean_and_variance(const Tensor& z) const {
  const std::vector<double> weights = member_weights.value().values();
  Tensor mean = zeros({});
  Tensor variance = mean;
  for (Index fold = 0; fold < architecture_.folds; ++fold) {
    std::vector<DrawMoments> members(fold_size());
    for (Index k = 0; k < fold_size(); ++k) {
      members[k] = weights[k] > 0 ? moments(fold, k, z) : DrawMoments();
    }
    const DrawMoments each = blended(members, weights);
    mean += each.mean;
    variance += relu(each.mean_square - relent::square(each.mean));
  }
  const auto folds = static_cast<double>(architecture_.folds);
  return {mean / folds, variance / folds};
}

}  // namespace relent::detail::inline tabular
