#pragma once

#include <string>

#include "relent/nn/extents.hpp"
#include "relent/nn/module.hpp"

namespace relent::nn {

/// The base of the pooling layers. Each maps (batch, channels, spatial axes...), with or without
/// the batch, to a number for each window. As in PyTorch, the padding is at most half of the
/// kernel, and an axis gets the length (length + 2 padding - kernel_size) / stride + 1, rounded
/// down.
class Pooling : public Module {
 public:
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;
  [[nodiscard]] std::string class_name() const override { return name_; }

  /// Each of these three has a size for every spatial axis.
  [[nodiscard]] const Extents& kernel_size() const { return kernel_size_; }
  [[nodiscard]] const Extents& stride() const { return stride_; }
  [[nodiscard]] const Extents& padding() const { return padding_; }

 private:
  template <Index SpatialAxes>
  friend class MaxPool;
  template <Index SpatialAxes>
  friend class AvgPool;
  Pooling(bool takes_maximum, Index axes, const Extents& kernel_size, const Extents& stride,
          const Extents& padding);

  bool takes_maximum_;
  std::string name_;
  Extents kernel_size_;
  Extents stride_;
  Extents padding_;
};

/// The largest element of each window, or NaN if it holds one. Padding never wins. The gradient
/// goes to the first of equal maxima, or to the last NaN. The stride is by default the kernel's
/// size.
template <Index SpatialAxes>
class MaxPool final : public Pooling {
 public:
  explicit MaxPool(const Extents& kernel_size) : MaxPool(kernel_size, kernel_size) {}
  MaxPool(const Extents& kernel_size, const Extents& stride, const Extents& padding = 0)
      : Pooling(true, SpatialAxes, kernel_size, stride, padding) {}
};

using MaxPool1d = MaxPool<1>;
using MaxPool2d = MaxPool<2>;
using MaxPool3d = MaxPool<3>;

/// The mean of each window, in which padding counts as zeros. The stride is by default the kernel's
/// size.
template <Index SpatialAxes>
class AvgPool final : public Pooling {
 public:
  explicit AvgPool(const Extents& kernel_size) : AvgPool(kernel_size, kernel_size) {}
  AvgPool(const Extents& kernel_size, const Extents& stride, const Extents& padding = 0)
      : Pooling(false, SpatialAxes, kernel_size, stride, padding) {}
};

using AvgPool1d = AvgPool<1>;
using AvgPool2d = AvgPool<2>;
using AvgPool3d = AvgPool<3>;

/// Merges the axes from `start_axis` to `end_axis`, both included, into one.
class Flatten final : public Module {
 public:
  explicit Flatten(Index start_axis = 1, Index end_axis = -1)
      : start_axis_(start_axis), end_axis_(end_axis) {}

  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;

  [[nodiscard]] Index start_axis() const { return start_axis_; }
  [[nodiscard]] Index end_axis() const { return end_axis_; }

 private:
  Index start_axis_;
  Index end_axis_;
};

}  // namespace relent::nn
