#include "relent/nn/convolution.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/convolution/passes.hpp"
#include "nn/layers/extents.hpp"
#include "nn/layers/repr.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

std::string layer_name(Index axes) { return "BayesianConv" + std::to_string(axes) + "d"; }

void check_channels(std::string_view owner, std::string_view name, Index channels, Index groups) {
  require_count(owner, name, channels, 1, limits::tensor_elements);
  require_count(owner, "groups", groups, 1, limits::tensor_elements);
  if (channels % groups != 0) {
    refuse_value(owner, name, "a multiple of groups, " + std::to_string(groups),
                 static_cast<double>(channels));
  }
}

/// The options with a size for every axis of the kernel.
ConvolutionOptions checked(std::string_view owner, const ConvolutionOptions& given,
                           const Extents& kernel) {
  const Index axes = std::ssize(kernel);
  ConvolutionOptions options{
      .stride = require_extents(owner, "stride", given.stride, axes, 1),
      .padding = given.padding.is_same()
                     ? given.padding
                     : require_extents(owner, "padding", given.padding.sizes(), axes, 0),
      .dilation = require_extents(owner, "dilation", given.dilation, axes, 1),
      .groups = given.groups};
  for (Index k = 0; k < axes; ++k) {
    if (options.padding.is_same() && options.stride[k] != 1) {
      refuse_value(owner, "stride", "1 with the padding \"same\"",
                   static_cast<double>(options.stride[k]));
    }
    if (kernel[k] - 1 > limits::tensor_elements / options.dilation[k]) {
      refuse_value(owner, "dilation * (kernel_size - 1)",
                   "at most " + std::to_string(limits::tensor_elements),
                   static_cast<double>(options.dilation[k]) * static_cast<double>(kernel[k] - 1));
    }
  }
  return options;
}

/// For a weight and options that have been checked.
ConvolutionGeometry geometry_of(std::string_view owner, const Shape& x, const Shape& weight,
                                const ConvolutionOptions& options) {
  const auto refuse_input = [&](const std::string& cause) {
    refuse(std::string(owner) + " cannot take an input of shape " + format_shape(x) + ": " + cause);
  };
  const Index axes = std::ssize(weight) - 2;
  const Index leading = std::ssize(x) - axes;
  if (leading != 1 && leading != 2) {
    refuse_input("it needs " + std::to_string(axes + 1) + " axes, or " + std::to_string(axes + 2) +
                 " with a batch");
  }
  if (const Index channels = weight[1] * options.groups; x[leading - 1] != channels) {
    refuse_input("the number of channels must be " + std::to_string(channels) + ", but it is " +
                 std::to_string(x[leading - 1]));
  }
  ConvolutionGeometry geometry{.batch = leading == 2 ? x[0] : 1,
                               .groups = options.groups,
                               .in_channels = weight[1],
                               .out_channels = weight[0] / options.groups};
  for (Index k = 0; k < axes; ++k) {
    const Index length = x[leading + k];
    const Index reach = options.dilation[k] * (weight[2 + k] - 1);
    const Index both_ends = options.padding.is_same() ? reach : 2 * options.padding.sizes()[k];
    if (length == 0) {
      refuse_input("a spatial axis is empty");
    }
    if (length + both_ends <= reach) {
      refuse_input("the kernel spans " + std::to_string(reach + 1) + " along an axis that is " +
                   std::to_string(length + both_ends) + " long with its padding");
    }
    geometry.axes[3 - axes + k] = {
        .input = length,
        .output = (length + both_ends - reach - 1) / options.stride[k] + 1,
        .kernel = weight[2 + k],
        .stride = options.stride[k],
        .padding = both_ends / 2,
        .dilation = options.dilation[k]};
  }
  return geometry;
}

std::vector<Tensor> gradients_of(const ConvolutionGeometry& geometry, const Tensor& x,
                                 const Tensor& weight, const Tensor& bias, const Tensor& upstream) {
  const DType dtype = x.dtype();
  const Shape bias_shape{weight.shape()[0]};
  if (geometry.batch == 0) {
    return {zeros(x.shape(), dtype), zeros(weight.shape(), dtype),
            bias.defined() ? zeros(bias_shape, dtype) : Tensor()};
  }
  const bool learns = weight.requires_grad() || (bias.defined() && bias.requires_grad());
  const Tensor grad_x = x.requires_grad() ? uninitialised(x.shape(), dtype) : Tensor();
  const Tensor grad_weight = learns ? uninitialised(weight.shape(), dtype) : Tensor();
  const Tensor grad_bias = learns ? uninitialised(bias_shape, dtype) : Tensor();
  convolution_gradients(geometry, x, weight, upstream, grad_x, grad_weight, grad_bias);
  return {grad_x, grad_weight, bias.defined() ? grad_bias : Tensor()};
}

Tensor convolve_and_record(const ConvolutionGeometry& geometry, const Tensor& x,
                           const Tensor& weight, const Tensor& bias) {
  if (weight.dtype() != x.dtype() || (bias.defined() && bias.dtype() != x.dtype())) {
    constexpr DType wide = DType::float64;
    return convolve_and_record(geometry, x.to(wide), weight.to(wide),
                               bias.defined() ? bias.to(wide) : bias);
  }
  const Index axes = weight.ndim() - 2;
  Shape shape(x.shape().begin(), x.shape().end() - axes);
  shape.back() = weight.shape()[0];
  for (Index k = 3 - axes; k < 3; ++k) {
    shape.push_back(geometry.axes[k].output);
  }
  Tensor out = uninitialised(shape, x.dtype());
  if (geometry.batch > 0) {
    convolve(geometry, x, weight, bias, out);
  }
  return record(std::move(out), {x, weight, bias}, [=](const Tensor& upstream) {
    return gradients_of(geometry, x, weight, bias, upstream);
  });
}

ParameterShapes shapes_for(Index axes, Index in_channels, Index out_channels,
                           const Extents& kernel_size, Index groups, bool bias) {
  const std::string owner = layer_name(axes);
  check_channels(owner, "in_channels", in_channels, groups);
  check_channels(owner, "out_channels", out_channels, groups);
  Shape weight = require_extents(owner, "kernel_size", kernel_size, axes, 1);
  weight.insert(weight.begin(), {out_channels, in_channels / groups});
  return {{"weight", weight}, {"bias", bias ? std::optional(Shape{out_channels}) : std::nullopt}};
}

}  // namespace

bool Padding::names_same(std::string_view name) {
  constexpr std::array<std::string_view, 2> names{"same", "valid"};
  return find_name("padding", name, names) == 0;
}

Tensor convolution(const Tensor& x, const Tensor& weight, const Tensor& bias,
                   const ConvolutionOptions& options) {
  constexpr std::string_view owner = "convolution";
  const Shape& shape = weight.shape();
  if (weight.ndim() < 3 || weight.ndim() > 5 || weight.size() == 0) {
    refuse(
        "convolution needs a weight of shape (out_channels, in_channels / groups, kernel...) with "
        "1 to 3 kernel axes and no length of 0, but it is " +
        format_shape(shape));
  }
  if (bias.defined() && bias.shape() != Shape{shape[0]}) {
    refuse("convolution needs a bias of shape " + format_shape({shape[0]}) + ", but it is " +
           format_shape(bias.shape()));
  }
  check_channels(owner, "out_channels", shape[0], options.groups);
  const Extents kernel = Shape(shape.begin() + 2, shape.end());
  return convolve_and_record(geometry_of(owner, x.shape(), shape, checked(owner, options, kernel)),
                             x, weight, bias);
}

BayesianConvolution::BayesianConvolution(Index axes, Index in_channels, Index out_channels,
                                         const Extents& kernel_size,
                                         const ConvolutionOptions& convolution, bool bias,
                                         const BayesianOptions& options)
    : NormalBayesianLayer(
          shapes_for(axes, in_channels, out_channels, kernel_size, convolution.groups, bias),
          options),
      convolution_(checked(layer_name(axes), convolution, this->kernel_size())) {}

Extents BayesianConvolution::kernel_size() const {
  return Shape(weight_shape().begin() + 2, weight_shape().end());
}

Tensor BayesianConvolution::forward(const Tensor& x, Context& context) const {
  const ConvolutionGeometry geometry =
      geometry_of(layer_name(std::ssize(stride())), x.shape(), weight_shape(), convolution_);
  const std::vector<Tensor> weights = get_bayesian_weights(context);
  return convolve_and_record(geometry, x, weights[0], weights[1]);
}

std::string BayesianConvolution::extra_repr() const {
  std::string list;
  const auto append_unless = [&](std::string_view name, const Extents& sizes, Index usual) {
    if (std::ranges::count(sizes, usual) != std::ssize(sizes)) {
      append_option(list, name, format_shape(sizes));
    }
  };
  append_option(list, "in_channels", std::to_string(in_channels()));
  append_option(list, "out_channels", std::to_string(out_channels()));
  append_option(list, "kernel_size", format_shape(kernel_size()));
  append_unless("stride", stride(), 1);
  append_unless("padding", padding().sizes(), 0);
  if (padding().is_same()) {
    append_option(list, "padding", "same");
  }
  append_unless("dilation", dilation(), 1);
  if (groups() != 1) {
    append_option(list, "groups", std::to_string(groups()));
  }
  if (!has_bias()) {
    append_option(list, "bias", "false");
  }
  return list;
}

}  // namespace relent::nn
