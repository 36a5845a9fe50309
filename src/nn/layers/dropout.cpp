#include "relent/nn/dropout.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/layers/repr.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

ProbabilisticDropout::ProbabilisticDropout(double p, bool /*inplace*/, bool dropping)
    : p_(require_probability("ProbabilisticDropout", "p", p)), dropping_(dropping) {}

Tensor ProbabilisticDropout::forward(const Tensor& x, Context& context) const {
  // PyTorch reads three axes as (batch, channels, length) in its dropout2d too.
  const Index leading = spatial_axes_ == 2 && x.ndim() == 3 ? 2 : x.ndim() - spatial_axes_;
  if (spatial_axes_ > 0 && leading != 1 && leading != 2) {
    refuse(class_name() + " cannot take an input of shape " + format_shape(x.shape()) +
           ": it needs " + std::to_string(spatial_axes_ + 1) + " axes, or " +
           std::to_string(spatial_axes_ + 2) + " with a batch");
  }
  if (!dropping_ || p_ == 0) {
    return x;
  }
  Shape shape = x.shape();
  std::fill(shape.begin() + leading, shape.end(), 1);
  Context own(context.next_stream().child(context.detail_first_example)());
  const Tensor mask = rand(shape, own, x.dtype());
  with_dtype(x.dtype(), [&]<class T>(T) {
    const auto kept = static_cast<T>(p_ < 1 ? 1 / (1 - p_) : 0);
    std::for_each(writable<T>(mask), writable<T>(mask) + mask.size(),
                  [kept, p = static_cast<T>(p_)](T& u) { u = u < p ? 0 : kept; });
  });
  return x * mask;
}

std::string ProbabilisticDropout::extra_repr() const {
  std::string list;
  append_option(list, "p", format_number(p_));
  append_option(list, "dropping", dropping_ ? "true" : "false");
  return list;
}

void ProbabilisticDropout::drop(bool mode) {
  dropping_ = mode;
  Module::drop(mode);
}

bool ProbabilisticDropout::is_deterministic() const {
  return !dropping_ && Module::is_deterministic();
}

}  // namespace relent::nn
