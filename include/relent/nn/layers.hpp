#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

#include "relent/nn/bayesian.hpp"
#include "relent/nn/module.hpp"
#include "relent/operations.hpp"

namespace relent::nn {

struct LinearOptions {
  DType dtype = DType::float32;
  /// Seeds the initial values, unless the layer is added to a parent, which reseeds it.
  std::uint64_t seed = 0;
  /// Empty or "cpu".
  std::string device{};
};

/// Maps (..., in_features) to (..., out_features) as `linear` does. The parameters "weight" and
/// "bias" start uniform within 1 / sqrt(in_features) of 0, as PyTorch's do.
class Linear : public Module {
 public:
  Linear(Index in_features, Index out_features, const LinearOptions& options = {})
      : Linear(in_features, out_features, true, options) {}
  /// A template, so that `{}` in third place means the default options and not `false`.
  template <std::convertible_to<bool> Bool>
  Linear(Index in_features, Index out_features, Bool bias, const LinearOptions& options = {})
      : Linear(options, in_features, out_features, bias) {}

  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;
  void reset_parameters(Context& context) override;

  [[nodiscard]] Index in_features() const { return weight_.value().shape()[1]; }
  [[nodiscard]] Index out_features() const { return weight_.value().shape()[0]; }
  [[nodiscard]] bool has_bias() const { return bias_.has_value(); }
  [[nodiscard]] const LinearOptions& options() const { return options_; }

 private:
  Linear(const LinearOptions& options, Index in_features, Index out_features, bool bias);
  void fill_parameters(Context& context);

  LinearOptions options_;
  Parameter weight_;
  std::optional<Parameter> bias_;
};

/// A Linear whose "weight" and "bias" are by default drawn once in each call, for the whole batch.
class BayesianLinear : public NormalBayesianLayer {
 public:
  BayesianLinear(Index in_features, Index out_features, const BayesianOptions& options = {})
      : BayesianLinear(in_features, out_features, true, options) {}
  /// A template, so that `{}` in third place means the default options and not `false`.
  template <std::convertible_to<bool> Bool>
  BayesianLinear(Index in_features, Index out_features, Bool bias,
                 const BayesianOptions& options = {})
      : NormalBayesianLayer(shapes_for(in_features, out_features, bias), options) {}

  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;

  [[nodiscard]] Index in_features() const { return posteriors()[0].mu.value().shape()[1]; }
  [[nodiscard]] Index out_features() const { return posteriors()[0].mu.value().shape()[0]; }
  [[nodiscard]] bool has_bias() const { return posteriors().size() == 2; }

  /// Draws the outputs in place of the weights, as if each row of the input had weights of its own
  /// (Kingma, Salimans and Welling 2015). A row's output keeps its distribution, and the gradient
  /// of a batch varies less. Rows then no longer belong to one function, so turn it off to draw
  /// curves.
  BayesianLinear& set_local_reparameterization(bool on = true);
  [[nodiscard]] bool local_reparameterization() const { return local_reparameterization_; }

 private:
  static ParameterShapes shapes_for(Index in_features, Index out_features, bool bias);

  bool local_reparameterization_ = false;
};

/// Reorders the axes, as `transpose` does.
class Permutation final : public Module {
 public:
  explicit Permutation(std::vector<Index> dims) : dims_(std::move(dims)) {}
  Tensor forward(const Tensor& x, Context& /*context*/) const override {
    return transpose(x, dims_);
  }
  [[nodiscard]] std::string extra_repr() const override;

 private:
  std::vector<Index> dims_;
};

// Each activation applies the function of its name in operations.hpp.

class ReLU final : public Module {
 public:
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return relu(x); }
};

class LeakyReLU final : public Module {
 public:
  explicit LeakyReLU(double negative_slope = 0.01);
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;
  [[nodiscard]] double negative_slope() const { return negative_slope_; }

 private:
  double negative_slope_;
};

class ELU final : public Module {
 public:
  explicit ELU(double alpha = 1);
  Tensor forward(const Tensor& x, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;
  [[nodiscard]] double alpha() const { return alpha_; }

 private:
  double alpha_;
};

class GELU final : public Module {
 public:
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return gelu(x); }
};

class SiLU final : public Module {
 public:
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return silu(x); }
};

class Sigmoid final : public Module {
 public:
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return sigmoid(x); }
};

class Tanh final : public Module {
 public:
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return tanh(x); }
};

class Softplus final : public Module {
 public:
  Tensor forward(const Tensor& x, Context& /*context*/) const override { return softplus(x); }
};

}  // namespace relent::nn
