#pragma once

#include <initializer_list>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "relent/tensor.hpp"

// Operations on tensors, under NumPy's names and with its broadcasting. Each has a gradient. Mixed
// dtypes promote to the wider, and a plain number widens nothing. A negative axis counts from the
// last.
namespace relent {

Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
Tensor operator/(const Tensor& a, const Tensor& b);
Tensor operator+(const Tensor& a, double b);
Tensor operator-(const Tensor& a, double b);
Tensor operator*(const Tensor& a, double b);
Tensor operator/(const Tensor& a, double b);
Tensor operator+(double a, const Tensor& b);
Tensor operator-(double a, const Tensor& b);
Tensor operator*(double a, const Tensor& b);
Tensor operator/(double a, const Tensor& b);
Tensor operator-(const Tensor& x);

/// These rebind `a`, and change no tensor.
inline Tensor& operator+=(Tensor& a, const Tensor& b) { return a = a + b; }
inline Tensor& operator-=(Tensor& a, const Tensor& b) { return a = a - b; }
inline Tensor& operator*=(Tensor& a, const Tensor& b) { return a = a * b; }
inline Tensor& operator/=(Tensor& a, const Tensor& b) { return a = a / b; }

/// At a tie, each side gets half of the gradient.
Tensor maximum(const Tensor& a, const Tensor& b);
Tensor minimum(const Tensor& a, const Tensor& b);
Tensor clip(const Tensor& x, double lower, double upper);
Tensor power(const Tensor& x, double exponent);

Tensor abs(const Tensor& x);
Tensor square(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor expm1(const Tensor& x);
Tensor log(const Tensor& x);
Tensor log1p(const Tensor& x);
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor tanh(const Tensor& x);

Tensor relu(const Tensor& x);
Tensor leaky_relu(const Tensor& x, double negative_slope = 0.01);
Tensor elu(const Tensor& x, double alpha = 1);
/// x times the normal cdf of x.
Tensor gelu(const Tensor& x);
Tensor silu(const Tensor& x);
Tensor sigmoid(const Tensor& x);
/// log(1 + exp(x))
Tensor softplus(const Tensor& x);
Tensor softmax(const Tensor& x, Index axis = -1);
Tensor log_softmax(const Tensor& x, Index axis = -1);

/// The axes to reduce over: one, a list, or by default all.
class Axes {
 public:
  Axes() = default;
  Axes(Index axis) : list_(std::in_place, 1, axis) {}
  Axes(std::initializer_list<Index> axes) : list_(axes) {}
  Axes(std::vector<Index> axes) : list_(std::move(axes)) {}

  /// std::nullopt stands for all axes.
  [[nodiscard]] const std::optional<std::vector<Index>>& list() const { return list_; }

 private:
  std::optional<std::vector<Index>> list_;
};

/// With `keepdims`, a reduced axis stays, with the length 1. Sums are taken in float64.
Tensor sum(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
Tensor mean(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// The mean squared deviation.
Tensor var(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// Equal extremes share the gradient.
Tensor max(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
Tensor min(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
Tensor logsumexp(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// The position of the first largest element, as a float64. It has no gradient.
Tensor argmax(const Tensor& x, Index axis = -1);

/// One length may be -1, and is then inferred.
Tensor reshape(const Tensor& x, Shape shape);
Tensor expand_dims(const Tensor& x, Index axis);
Tensor squeeze(const Tensor& x, Index axis);
Tensor broadcast_to(const Tensor& x, const Shape& shape);
/// The result's axis i is `axes[i]` of x. By default they are reversed.
Tensor transpose(const Tensor& x, const std::vector<Index>& axes = {});
/// x[start:stop:step] along an axis, by Python's rules, for a positive step.
Tensor slice(const Tensor& x, Index axis, Index start,
             Index stop = std::numeric_limits<Index>::max(), Index step = 1);
/// Selects these positions along an axis. They may repeat.
Tensor take(const Tensor& x, const std::vector<Index>& indices, Index axis = 0);
Tensor concatenate(const std::vector<Tensor>& tensors, Index axis = 0);
Tensor stack(const std::vector<Tensor>& tensors, Index axis = 0);

/// As NumPy's: a vector is a row on the left and a column on the right, and axes before the last
/// two are broadcast.
Tensor matmul(const Tensor& a, const Tensor& b);
/// x times the transpose of `weight`, plus `bias` if that is defined. The shapes are (..., in),
/// (out, in) and (out).
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

}  // namespace relent
