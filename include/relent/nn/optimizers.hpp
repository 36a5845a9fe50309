#pragma once

#include <utility>
#include <vector>

#include "relent/autodiff.hpp"

// The updates, options and defaults are PyTorch's.
namespace relent::nn {

/// It shares its parameters with the network, and can be moved but not copied.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  /// Updates each parameter that `gradients` contains.
  void step(const Gradients& gradients);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  /// The learning rate, which is finite and not negative.
  [[nodiscard]] double lr() const { return lr_; }
  void set_lr(double lr);

 protected:
  /// There is at least one parameter, and none is listed twice.
  Optimizer(std::vector<Parameter> parameters, double lr);
  Optimizer(Optimizer&&) = default;
  Optimizer& operator=(Optimizer&&) = default;

  /// What an optimizer remembers of one parameter.
  struct State {
    /// Counting the present one.
    Index steps = 0;
    /// Empty before the first step.
    std::vector<Tensor> buffers{};
  };
  /// A parameter's next value. It runs under NoGrad.
  virtual Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const = 0;

 private:
  std::vector<Parameter> parameters_;
  std::vector<State> states_;
  double lr_ = 0;
};

struct SGDOptions {
  double lr = 1e-3;
  double momentum = 0;
  double dampening = 0;
  /// This times the parameter is added to the gradient.
  double weight_decay = 0;
  /// It needs momentum, and no dampening.
  bool nesterov = false;
};

class SGD final : public Optimizer {
 public:
  explicit SGD(std::vector<Parameter> parameters, const SGDOptions& options = {});

 private:
  Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const override;

  SGDOptions options_;
};

struct AdamOptions {
  double lr = 1e-3;
  /// How much of the means of the gradient and of its square is kept at each step.
  std::pair<double, double> betas{0.9, 0.999};
  double eps = 1e-8;
  /// This times the parameter is added to the gradient.
  double weight_decay = 0;
};

/// Kingma and Ba (2015).
class Adam final : public Optimizer {
 public:
  explicit Adam(std::vector<Parameter> parameters, const AdamOptions& options = {});

 private:
  Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const override;

  AdamOptions options_;
};

struct AdamWOptions {
  double lr = 1e-3;
  std::pair<double, double> betas{0.9, 0.999};
  double eps = 1e-8;
  /// Each step takes lr times this share off the parameter, apart from the gradient.
  double weight_decay = 1e-2;
};

/// Adam with decoupled weight decay: Loshchilov and Hutter (2019).
class AdamW final : public Optimizer {
 public:
  explicit AdamW(std::vector<Parameter> parameters, const AdamWOptions& options = {});

 private:
  Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const override;

  AdamWOptions options_;
};

}  // namespace relent::nn
