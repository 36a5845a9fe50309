#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "relent/tensor.hpp"

// Reverse-mode differentiation.
namespace relent {

/// A learnable tensor, and the only thing that changes. Copies share it. Tensors that were computed
/// from an earlier value keep theirs. It must not be set while another thread reads it.
class Parameter {
 public:
  explicit Parameter(const Tensor& initial);

  [[nodiscard]] const Tensor& value() const { return *value_; }
  operator const Tensor&() const { return value(); }
  /// The shape must stay as it is. The values are converted to the parameter's dtype.
  void set(Tensor value);

  /// Whether the two are copies of one parameter.
  friend bool operator==(const Parameter& a, const Parameter& b) { return a.value_ == b.value_; }

 private:
  std::shared_ptr<Tensor> value_;
};

/// What `backward` returns.
class Gradients {
 public:
  /// Whether the result depended on the parameter.
  [[nodiscard]] bool contains(const Parameter& parameter) const;
  /// The gradient has the parameter's shape and dtype, and is zeros if the result did not use it.
  [[nodiscard]] Tensor operator[](const Parameter& parameter) const;
  /// Replaces a parameter's gradient, for example to clip it.
  void set(const Parameter& parameter, const Tensor& gradient);

 private:
  friend Gradients backward(const Tensor& output, const Tensor& upstream);
  /// Sorted by the parameters' sequence numbers, the highest first.
  std::vector<std::pair<std::uint64_t, Tensor>> by_parameter_;
};

/// The gradient of a one-element tensor with respect to every Parameter that it was computed from.
/// It changes nothing, so it may be called again. Gradients themselves have no gradient.
Gradients backward(const Tensor& loss);
/// The gradient of sum(output * upstream), for an `upstream` of the output's shape.
Gradients backward(const Tensor& output, const Tensor& upstream);

/// While one lives, operations on the calling thread record nothing for `backward`.
class NoGrad {
 public:
  NoGrad();
  ~NoGrad();
  NoGrad(const NoGrad&) = delete;
  NoGrad& operator=(const NoGrad&) = delete;

 private:
  bool was_recording_;
};

/// A vector-Jacobian product: maps the gradient of an operation's result to that of each input, in
/// order and in the inputs' shapes. An undefined tensor stands for zeros.
using BackwardFunction = std::function<std::vector<Tensor>(const Tensor& upstream)>;

/// An operation of your own: `result` as a function of `inputs`, whatever it was computed from.
Tensor custom_op(const Tensor& result, std::vector<Tensor> inputs, BackwardFunction backward);

struct GradientCheckOptions {
  /// The central differences' step, relative to an element's size or to 1, whichever is larger.
  double step = 1e-6;
  /// An element passes if it is within atol + rtol * |difference quotient|.
  double rtol = 1e-5;
  double atol = 1e-7;
};

/// The outcome of `check_gradients`. It is true if every element passed.
class GradientCheck {
 public:
  explicit operator bool() const { return message_.empty(); }
  /// Names the worst element and its two values, or is empty.
  [[nodiscard]] const std::string& message() const { return message_; }

  // For the library, and not part of the interface.
  explicit GradientCheck(std::string message) : message_(std::move(message)) {}

 private:
  std::string message_;
};

/// Compares `backward` with finite differences in every element of the parameters, which must be
/// float64 and are left as they were. `function` may return any shape, and must give the same
/// result each time: a random one makes its own Context.
GradientCheck check_gradients(const std::function<Tensor()>& function,
                              const std::vector<Parameter>& parameters,
                              const GradientCheckOptions& options = {});

}  // namespace relent
