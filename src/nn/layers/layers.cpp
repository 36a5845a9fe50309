#include "relent/nn/layers.hpp"

#include <cmath>
#include <string_view>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/layers/reparameterization.hpp"
#include "nn/layers/repr.hpp"
#include "nn/layers/seeds.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

Shape weight_shape(std::string_view owner, Index in_features, Index out_features) {
  require_count(owner, "in_features", in_features, 1, limits::tensor_elements);
  require_count(owner, "out_features", out_features, 1, limits::tensor_elements);
  return {out_features, in_features};
}

template <class Layer>
std::string linear_repr(const Layer& layer) {
  std::string list;
  append_option(list, "in_features", std::to_string(layer.in_features()));
  append_option(list, "out_features", std::to_string(layer.out_features()));
  if (!layer.has_bias()) {
    append_option(list, "bias", "false");
  }
  return list;
}

}  // namespace

Linear::Linear(const LinearOptions& options, Index in_features, Index out_features, bool bias)
    : Module(options.seed),
      options_(options),
      weight_(register_parameter(
          "weight", zeros(weight_shape("Linear", in_features, out_features), options.dtype))) {
  require_cpu("Linear", options.device);
  if (bias) {
    bias_ = register_parameter("bias", zeros({out_features}, options.dtype));
  }
  Context context = initial_context(options.seed);
  fill_parameters(context);
}

Tensor Linear::forward(const Tensor& x, Context& /*context*/) const {
  return linear(x, weight_, bias_ ? bias_->value() : Tensor());
}

std::string Linear::extra_repr() const {
  std::string list = linear_repr(*this);
  if (options_.dtype != LinearOptions{}.dtype) {
    append_option(list, "dtype", to_string(options_.dtype));
  }
  if (options_.seed != LinearOptions{}.seed) {
    append_option(list, "seed", std::to_string(options_.seed));
  }
  return list;
}

void Linear::reset_parameters(Context& context) {
  fill_parameters(context);
  Module::reset_parameters(context);
}

void Linear::fill_parameters(Context& context) {
  const double bound = 1 / std::sqrt(static_cast<double>(in_features()));
  fill_uniform(weight_, bound, context);
  if (bias_) {
    fill_uniform(*bias_, bound, context);
  }
}

ParameterShapes BayesianLinear::shapes_for(Index in_features, Index out_features, bool bias) {
  return {{"weight", weight_shape("BayesianLinear", in_features, out_features)},
          {"bias", bias ? std::optional(Shape{out_features}) : std::nullopt}};
}

Tensor BayesianLinear::forward(const Tensor& x, Context& context) const {
  if (local_reparameterization_ && sampling()) {
    return draw_linear_outputs(x, posteriors()[0], has_bias() ? &posteriors()[1] : nullptr,
                               context);
  }
  const std::vector<Tensor> weights = get_bayesian_weights(context);
  return linear(x, weights[0], weights[1]);
}

std::string BayesianLinear::extra_repr() const {
  std::string list = linear_repr(*this);
  if (local_reparameterization_) {
    append_option(list, "local_reparameterization", "true");
  }
  return list;
}

BayesianLinear& BayesianLinear::set_local_reparameterization(bool on) {
  local_reparameterization_ = on;
  return *this;
}

std::string Permutation::extra_repr() const { return "dims=" + format_shape(dims_); }

LeakyReLU::LeakyReLU(double negative_slope)
    : negative_slope_(require_finite("LeakyReLU", "negative_slope", negative_slope)) {}

Tensor LeakyReLU::forward(const Tensor& x, Context& /*context*/) const {
  return leaky_relu(x, negative_slope_);
}

std::string LeakyReLU::extra_repr() const {
  return negative_slope_ == LeakyReLU().negative_slope_
             ? ""
             : "negative_slope=" + format_number(negative_slope_);
}

ELU::ELU(double alpha) : alpha_(require_finite("ELU", "alpha", alpha)) {}

Tensor ELU::forward(const Tensor& x, Context& /*context*/) const { return elu(x, alpha_); }

std::string ELU::extra_repr() const {
  return alpha_ == ELU().alpha_ ? "" : "alpha=" + format_number(alpha_);
}

}  // namespace relent::nn
