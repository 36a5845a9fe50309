#include "relent/nn/normalizers.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

/// In float64, so that the statistics of float32 data keep their digits.
Tensor finite_data(std::string_view owner, const Tensor& x) {
  require_count(owner, "the size of x", x.size(), 2, limits::tensor_elements);
  Tensor data = x.detach().to(DType::float64);
  for (const double value : data.data<double>()) {
    require_finite(owner, "each element of x", value);
  }
  return data;
}

std::pair<Tensor, Tensor> mean_and_deviation(const Tensor& x, double epsilon, const Axes& dim) {
  constexpr std::string_view owner = "GaussianNormalizer";
  const Tensor data = finite_data(owner, x);
  const Tensor centre = mean(data, dim, true);
  const auto n =
      static_cast<double>(require_count(owner, "the number of elements over dim",
                                        x.size() / centre.size(), 2, limits::tensor_elements));
  const Tensor deviation = sqrt(var(data, dim, true) * (n / (n - 1)));
  return {centre.to(x.dtype()),
          (deviation + require_positive(owner, "epsilon", epsilon)).to(x.dtype())};
}

std::pair<Tensor, Tensor> offset_and_range(const Tensor& x, double low, double high,
                                           const Axes& dim) {
  constexpr std::string_view owner = "RangeNormalizer";
  if (!(require_finite(owner, "low", low) < require_finite(owner, "high", high))) {
    refuse_value(owner, "high", "above low, " + format_number(low), high);
  }
  const Tensor data = finite_data(owner, x);
  const Tensor least = min(data, dim, true);
  const Tensor scale = (max(data, dim, true) - least) / (high - low);
  if (min(scale).item() == 0) {
    refuse("RangeNormalizer: x is constant over dim, so it has no range");
  }
  return {(least - low * scale).to(x.dtype()), scale.to(x.dtype())};
}

/// A single number becomes a scalar, so that it adds no axes to what it is applied to.
Tensor as_operand(const Parameter& buffer, const Tensor& x) {
  const Tensor value = buffer.value().detach();
  return value.size() == 1 && value.ndim() > x.ndim() ? reshape(value, {}) : value;
}

}  // namespace

Normalizer::Normalizer(const std::pair<Tensor, Tensor>& offset_and_scale, bool encoding)
    : offset_(register_buffer("offset", offset_and_scale.first)),
      scale_(register_buffer("scale", offset_and_scale.second)),
      encoding_(encoding) {
  require_finite("normalizer", "the spread of x", max(offset_and_scale.second).item());
}

Tensor Normalizer::forward(const Tensor& x, Context& /*context*/) const {
  const Tensor offset = as_operand(offset_, x);
  const Tensor scale = as_operand(scale_, x);
  return encoding_ ? (x - offset) / scale : x * scale + offset;
}

std::string Normalizer::extra_repr() const {
  return encoding_ ? "encoding=true" : "encoding=false";
}

GaussianNormalizer::GaussianNormalizer(const Tensor& x, bool encoding, double epsilon,
                                       const Axes& dim)
    : Normalizer(mean_and_deviation(x, epsilon, dim), encoding) {}

RangeNormalizer::RangeNormalizer(const Tensor& x, bool encoding, double low, double high,
                                 const Axes& dim)
    : Normalizer(offset_and_range(x, low, high, dim), encoding) {}

}  // namespace relent::nn
