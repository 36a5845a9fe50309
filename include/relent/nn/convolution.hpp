#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include "relent/nn/bayesian.hpp"
#include "relent/nn/extents.hpp"

namespace relent::nn {

/// The zeros around a convolution's input: so many at each end of an axis, or "valid" for none, or
/// "same" for as many as keep its length, with the odd one at the far end. "same" needs a stride
/// of 1.
class Padding {
 public:
  Padding(Index all) : sizes_(all) {}
  Padding(std::initializer_list<Index> each) : sizes_(each) {}
  Padding(Extents each) : sizes_(std::move(each)) {}
  /// A template, so that 0 is not taken for a null pointer.
  template <std::convertible_to<std::string_view> Name>
  Padding(const Name& name) : is_same_(names_same(name)) {}

  [[nodiscard]] bool is_same() const { return is_same_; }
  /// The sizes are 0 for "same" and for "valid".
  [[nodiscard]] const Extents& sizes() const { return sizes_; }

 private:
  static bool names_same(std::string_view name);

  Extents sizes_ = 0;
  bool is_same_ = false;
};

struct ConvolutionOptions {
  Extents stride = 1;
  Padding padding = 0;
  /// The spacing between the input elements that a kernel reads.
  Extents dilation = 1;
  /// The channels are split into this many groups, and each output sees the inputs of its own.
  Index groups = 1;
};

/// PyTorch's convolution, which does not flip the kernel, over 1, 2 or 3 spatial axes. It maps
/// (batch, in_channels, spatial axes...), with or without the batch, through a weight of shape
/// (out_channels, in_channels / groups, kernel...) and an optional bias of shape (out_channels).
/// An axis gets the length (length + 2 padding - dilation (kernel - 1) - 1) / stride + 1, rounded
/// down.
Tensor convolution(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
                   const ConvolutionOptions& options = {});

/// The base of the convolution layers. Each applies `convolution` with a "weight" and a "bias" that
/// are drawn once in each call, for the whole batch.
class BayesianConvolution : public NormalBayesianLayer {
 public:
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;

  [[nodiscard]] Index in_channels() const { return weight_shape()[1] * groups(); }
  [[nodiscard]] Index out_channels() const { return weight_shape()[0]; }
  /// Each of these four has a size for every spatial axis, except for the padding "same".
  [[nodiscard]] Extents kernel_size() const;
  [[nodiscard]] const Extents& stride() const { return convolution_.stride; }
  [[nodiscard]] const Padding& padding() const { return convolution_.padding; }
  [[nodiscard]] const Extents& dilation() const { return convolution_.dilation; }
  [[nodiscard]] Index groups() const { return convolution_.groups; }
  [[nodiscard]] bool has_bias() const { return posteriors().size() == 2; }

 private:
  template <Index SpatialAxes>
  friend class BayesianConv;
  BayesianConvolution(Index axes, Index in_channels, Index out_channels, const Extents& kernel_size,
                      const ConvolutionOptions& convolution, bool bias,
                      const BayesianOptions& options);

  [[nodiscard]] const Shape& weight_shape() const { return posteriors()[0].mu.value().shape(); }

  ConvolutionOptions convolution_;
};

/// Takes PyTorch's arguments, in PyTorch's order.
template <Index SpatialAxes>
class BayesianConv : public BayesianConvolution {
  static_assert(SpatialAxes >= 1 && SpatialAxes <= 3);

 public:
  BayesianConv(Index in_channels, Index out_channels, const Extents& kernel_size,
               const Extents& stride = 1, const Padding& padding = 0, const Extents& dilation = 1,
               Index groups = 1, bool bias = true, const BayesianOptions& options = {})
      : BayesianConvolution(SpatialAxes, in_channels, out_channels, kernel_size,
                            {stride, padding, dilation, groups}, bias, options) {}
  /// A braced list in fourth and last place must name its type, which is Extents for a stride.
  BayesianConv(Index in_channels, Index out_channels, const Extents& kernel_size,
               const BayesianOptions& options)
      : BayesianConv(in_channels, out_channels, kernel_size, 1, 0, 1, 1, true, options) {}

  [[nodiscard]] std::string class_name() const override {
    return typeid(*this) == typeid(BayesianConv)
               ? "BayesianConv" + std::to_string(SpatialAxes) + "d"
               : Module::class_name();
  }
};

using BayesianConv1d = BayesianConv<1>;
using BayesianConv2d = BayesianConv<2>;
using BayesianConv3d = BayesianConv<3>;

}  // namespace relent::nn
