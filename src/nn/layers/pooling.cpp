#include "relent/nn/pooling.hpp"

#include <algorithm>
#include <utility>

#include "core/checks.hpp"
#include "nn/layers/extents.hpp"
#include "nn/layers/pooling_kernels.hpp"
#include "nn/layers/repr.hpp"
#include "tensor/axes.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

Pooling::Pooling(bool takes_maximum, Index axes, const Extents& kernel_size, const Extents& stride,
                 const Extents& padding)
    : takes_maximum_(takes_maximum),
      name_((takes_maximum ? "MaxPool" : "AvgPool") +
            std::to_string(require_count("pooling", "the number of spatial axes", axes, 1, 3)) +
            "d"),
      kernel_size_(require_extents(name_, "kernel_size", kernel_size, axes, 1)),
      stride_(require_extents(name_, "stride", stride, axes, 1)),
      padding_(require_extents(name_, "padding", padding, axes, 0)) {
  for (Index k = 0; k < axes; ++k) {
    if (2 * padding_[k] > kernel_size_[k]) {
      refuse_value(name_, "padding",
                   "at most half of the kernel_size, " + std::to_string(kernel_size_[k]),
                   static_cast<double>(padding_[k]));
    }
  }
}

Tensor Pooling::forward(const Tensor& x, Context& /*context*/) const {
  const Index axes = std::ssize(kernel_size_);
  const auto refuse_input = [&](const std::string& cause) {
    refuse(name_ + " cannot pool an input of shape " + format_shape(x.shape()) + ": " + cause);
  };
  const Index leading = x.ndim() - axes;
  if (leading != 1 && leading != 2) {
    refuse_input("it needs " + std::to_string(axes + 1) + " axes, or " + std::to_string(axes + 2) +
                 " with a batch");
  }
  Shape shape = x.shape();
  PoolingPlan plan{.takes_maximum = takes_maximum_};
  for (Index k = 0; k < axes; ++k) {
    const Index length = shape[leading + k];
    const Index room = length + 2 * padding_[k] - kernel_size_[k];
    if (length == 0) {
      refuse_input("a spatial axis is empty");
    }
    if (room < 0) {
      refuse_input("the kernel_size " + format_shape(kernel_size_) +
                   " does not fit with the padding " + format_shape(padding_));
    }
    shape[leading + k] = room / stride_[k] + 1;
    plan.axes[3 - axes + k] = {.input = length,
                               .output = shape[leading + k],
                               .kernel = kernel_size_[k],
                               .stride = stride_[k],
                               .padding = padding_[k]};
  }
  Tensor out = uninitialised(shape, x.dtype());
  pool(plan, x, out);
  return with_gradient(std::move(out), x, [plan, x](const Tensor& upstream) {
    return pooling_gradient(plan, x, upstream);
  });
}

std::string Pooling::extra_repr() const {
  std::string list;
  append_option(list, "kernel_size", format_shape(kernel_size_));
  if (stride_ != kernel_size_) {
    append_option(list, "stride", format_shape(stride_));
  }
  if (std::ranges::max(padding_) > 0) {
    append_option(list, "padding", format_shape(padding_));
  }
  return list;
}

Tensor Flatten::forward(const Tensor& x, Context& /*context*/) const {
  // As in PyTorch, a scalar counts as a vector.
  Shape shape = x.ndim() == 0 ? Shape{1} : x.shape();
  const auto first = shape.begin() + resolve_axis("Flatten", shape, start_axis_);
  const auto last = shape.begin() + resolve_axis("Flatten", shape, end_axis_);
  if (first > last) {
    refuse("Flatten: start_axis " + std::to_string(start_axis_) + " comes after end_axis " +
           std::to_string(end_axis_) + " in the shape " + format_shape(shape));
  }
  *last = size_of({first, last + 1});
  shape.erase(first, last);
  return reshape(x, std::move(shape));
}

std::string Flatten::extra_repr() const {
  std::string list;
  if (start_axis_ != Flatten().start_axis_) {
    append_option(list, "start_axis", std::to_string(start_axis_));
  }
  if (end_axis_ != Flatten().end_axis_) {
    append_option(list, "end_axis", std::to_string(end_axis_));
  }
  return list;
}

}  // namespace relent::nn
