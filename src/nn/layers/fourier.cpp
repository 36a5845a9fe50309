#include "relent/nn/fourier.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "nn/convolution/spectral.hpp"
#include "nn/layers/extents.hpp"
#include "nn/layers/repr.hpp"
#include "nn/layers/seeds.hpp"
#include "relent/nn/convolution.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

Shape spectral_shape(Index in_channels, Index out_channels, const Extents& modes) {
  Shape shape{in_channels, out_channels};
  shape.insert(shape.end(), modes.begin(), modes.end());
  if (modes.size() > 1) {
    shape.insert(shape.begin(), Index{1} << (modes.size() - 1));
  }
  return shape;
}

void check_spectral_input(const std::string& owner, const Tensor& x, const Extents& modes) {
  const std::string input = owner + " cannot take an input of shape " + format_shape(x.shape());
  if (x.ndim() != std::ssize(modes) + 2 || x.size() == 0) {
    refuse(input + ": it needs " + std::to_string(modes.size() + 2) + " axes, none of them empty");
  }
  for (std::size_t k = 0; k < modes.size(); ++k) {
    if (const Index length = x.shape()[2 + k]; modes[k] > length / 2 + 1) {
      refuse(input + ": an axis of length " + std::to_string(length) + " has only " +
             std::to_string(length / 2 + 1) + " modes, and not " + std::to_string(modes[k]));
    }
  }
}

Tensor in_widest_dtype(std::array<Tensor, 4> operands) {
  DType dtype = DType::float32;
  for (const Tensor& each : operands) {
    dtype = each.defined() ? wider(dtype, each.dtype()) : dtype;
  }
  for (Tensor& each : operands) {
    each = each.defined() ? each.to(dtype) : each;
  }
  return spectral_convolution(operands[0], operands[1], operands[2], operands[3]);
}

Tensor spectral_conv(Index axes, const Tensor& x, const Tensor& real, Index out_channels,
                     const Extents& given_modes, const Tensor& imag) {
  const std::string owner = "spectral_conv" + std::to_string(axes) + "d";
  const Extents modes = require_extents(owner, "modes", given_modes, axes, 1);
  require_count(owner, "out_channels", out_channels, 1, limits::tensor_elements);
  check_spectral_input(owner, x, modes);
  const Shape wanted = spectral_shape(x.shape()[1], out_channels, modes);
  for (const Tensor& part : {real, imag.defined() ? imag : real}) {
    if (part.shape() != wanted) {
      refuse(owner + ": the weights must have the shape " + format_shape(wanted) +
             ", but they have " + format_shape(part.shape()));
    }
  }
  return in_widest_dtype({x, real, imag, {}});
}

std::string fourier_name(Index axes) { return "Fourier" + std::to_string(axes) + "d"; }

/// The names are UQpy's three, and for a complex layer a fourth.
ParameterShapes fourier_shapes(Index axes, Index width, const Extents& modes, bool bias,
                               bool complex) {
  const std::string owner =
      fourier_name(require_count("Fourier", "the number of axes", axes, 1, 3));
  require_count(owner, "width", width, 1, limits::tensor_elements);
  const Shape spectral =
      spectral_shape(width, width, require_extents(owner, "modes", modes, axes, 1));
  Shape pointwise{width, width};
  pointwise.resize(2 + axes, 1);
  ParameterShapes shapes{{"weight_spectral", spectral},
                         {"weight_conv", pointwise},
                         {"bias_conv", bias ? std::optional(Shape{width}) : std::nullopt}};
  if (complex) {
    shapes.emplace_back("weight_spectral_imag", spectral);
  }
  return shapes;
}

Index width_of(const ParameterShapes& shapes) { return shapes[1].second->front(); }
Index axes_of(const ParameterShapes& shapes) { return std::ssize(*shapes[1].second) - 2; }
Extents modes_of(const ParameterShapes& shapes) {
  return Shape(shapes[0].second->end() - axes_of(shapes), shapes[0].second->end());
}

std::string fourier_repr(const ParameterShapes& shapes) {
  std::string list;
  const Extents modes = modes_of(shapes);
  append_option(list, "width", std::to_string(width_of(shapes)));
  append_option(list, "modes", modes.size() == 1 ? std::to_string(modes[0]) : format_shape(modes));
  if (!shapes[2].second) {
    append_option(list, "bias", "false");
  }
  if (shapes.size() > 3) {
    append_option(list, "complex", "true");
  }
  return list;
}

Tensor fourier_forward(const Module& layer, const ParameterShapes& shapes, const Tensor& x,
                       std::vector<Tensor> weights) {
  check_spectral_input(layer.class_name(), x, modes_of(shapes));
  if (x.shape()[1] != width_of(shapes)) {
    refuse_value(layer.class_name(), "the input's number of channels",
                 std::to_string(width_of(shapes)), static_cast<double>(x.shape()[1]));
  }
  weights.resize(4);
  return in_widest_dtype({x, weights[0], weights[3], convolution(x, weights[1], weights[2])});
}

}  // namespace

Tensor spectral_conv1d(const Tensor& x, const Tensor& weights, Index out_channels, Index modes,
                       const Tensor& weights_imag) {
  return spectral_conv(1, x, weights, out_channels, modes, weights_imag);
}

Tensor spectral_conv2d(const Tensor& x, const Tensor& weights, Index out_channels,
                       const Extents& modes, const Tensor& weights_imag) {
  return spectral_conv(2, x, weights, out_channels, modes, weights_imag);
}

Tensor spectral_conv3d(const Tensor& x, const Tensor& weights, Index out_channels,
                       const Extents& modes, const Tensor& weights_imag) {
  return spectral_conv(3, x, weights, out_channels, modes, weights_imag);
}

FourierLayer::FourierLayer(Index axes, Index width, const Extents& modes, bool bias,
                           const LinearOptions& options, bool complex)
    : Module(options.seed), shapes_(fourier_shapes(axes, width, modes, bias, complex)) {
  require_cpu(fourier_name(axes), options.device);
  for (const auto& [name, shape] : shapes_) {
    weights_.push_back(shape ? std::optional(register_parameter(name, zeros(*shape, options.dtype)))
                             : std::nullopt);
  }
  Context context = initial_context(options.seed);
  fill_parameters(context);
}

Tensor FourierLayer::forward(const Tensor& x, Context& /*context*/) const {
  std::vector<Tensor> values;
  values.reserve(weights_.size());
  for (const std::optional<Parameter>& weight : weights_) {
    values.push_back(weight ? weight->value() : Tensor());
  }
  return fourier_forward(*this, shapes_, x, std::move(values));
}

std::string FourierLayer::extra_repr() const { return fourier_repr(shapes_); }

std::string FourierLayer::class_name() const { return fourier_name(axes_of(shapes_)); }

void FourierLayer::reset_parameters(Context& context) {
  fill_parameters(context);
  Module::reset_parameters(context);
}

void FourierLayer::fill_parameters(Context& context) {
  for (std::optional<Parameter>& weight : weights_) {
    if (weight) {
      fill_uniform(*weight, 1 / std::sqrt(static_cast<double>(width_of(shapes_))), context);
    }
  }
}

BayesianFourierLayer::BayesianFourierLayer(Index axes, Index width, const Extents& modes, bool bias,
                                           const BayesianOptions& options, bool complex)
    : NormalBayesianLayer(fourier_shapes(axes, width, modes, bias, complex), options) {}

Tensor BayesianFourierLayer::forward(const Tensor& x, Context& context) const {
  return fourier_forward(*this, parameter_shapes(), x, get_bayesian_weights(context));
}

std::string BayesianFourierLayer::extra_repr() const { return fourier_repr(parameter_shapes()); }

std::string BayesianFourierLayer::class_name() const {
  return "Bayesian" + fourier_name(axes_of(parameter_shapes()));
}

}  // namespace relent::nn
