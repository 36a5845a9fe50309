#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "relent/autodiff.hpp"

namespace relent::detail {
inline namespace training {

/// Adam's bias corrections, 1 - beta1^steps and sqrt(1 - beta2^steps). They are cached, since most
/// parameters have taken the same number of steps.
struct BiasCorrections {
  Index steps = 0;
  double first = 0;
  double sqrt_second = 0;
};

}  // namespace training
}  // namespace relent::detail

// The updates, options and defaults are PyTorch's.
namespace relent::nn {

/// An optimizer shares its parameters with the network, and can be moved but not copied.
class Optimizer {
 public:
  virtual ~Optimizer() = default;

  /// Updates each parameter that `gradients` contains.
  void step(const Gradients& gradients);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  /// The learning rate, which is finite and not negative.
  [[nodiscard]] double lr() const { return lr_; }
  void set_lr(double lr);

  /// A checkpoint loads only into an optimizer of the name that it was saved from. The name is by
  /// default the class's own, without namespaces.
  [[nodiscard]] virtual std::string class_name() const;

 protected:
  /// There is at least one parameter, and none is listed twice.
  Optimizer(std::vector<Parameter> parameters, double lr);
  Optimizer(Optimizer&&) = default;
  Optimizer& operator=(Optimizer&&) = default;

  /// What an optimizer remembers of one parameter, and a checkpoint keeps.
  struct State {
    /// The number of steps, including the current one.
    Index steps = 0;
    /// Empty before the first step.
    std::vector<Tensor> buffers{};
  };
  /// A parameter's next value. It runs under NoGrad.
  virtual Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const = 0;

 public:
  // The rest is for the library and is not part of the interface.
  using DetailState = State;
  [[nodiscard]] const std::vector<State>& detail_states() const { return states_; }
  [[nodiscard]] std::vector<State>& detail_states() { return states_; }
  /// How many buffers of the parameter's shape and dtype `updated` needs, if that is fixed.
  [[nodiscard]] virtual std::optional<Index> detail_buffer_count() const { return std::nullopt; }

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
  /// Nesterov momentum needs `momentum` above 0, and no dampening.
  bool nesterov = false;
};

class SGD final : public Optimizer {
 public:
  explicit SGD(std::vector<Parameter> parameters, const SGDOptions& options = {});

 private:
  Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const override;
  [[nodiscard]] std::optional<Index> detail_buffer_count() const override { return 1; }

  SGDOptions options_;
};

struct AdamOptions {
  double lr = 1e-3;
  /// The decay rates of the moving averages of the gradient and of its square.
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
  [[nodiscard]] std::optional<Index> detail_buffer_count() const override { return 2; }

  AdamOptions options_;
  mutable detail::BiasCorrections corrections_;
};

struct AdamWOptions {
  double lr = 1e-3;
  std::pair<double, double> betas{0.9, 0.999};
  double eps = 1e-8;
  /// Each step multiplies the parameter by 1 - lr * weight_decay, apart from the gradient.
  double weight_decay = 1e-2;
};

/// Adam with decoupled weight decay: Loshchilov and Hutter (2019).
class AdamW final : public Optimizer {
 public:
  explicit AdamW(std::vector<Parameter> parameters, const AdamWOptions& options = {});

 private:
  Tensor updated(const Tensor& value, const Tensor& gradient, State& state) const override;
  [[nodiscard]] std::optional<Index> detail_buffer_count() const override { return 2; }

  AdamWOptions options_;
  mutable detail::BiasCorrections corrections_;
};

}  // namespace relent::nn
