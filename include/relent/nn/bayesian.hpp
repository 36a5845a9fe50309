#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "relent/nn/module.hpp"

namespace relent::nn {

/// One dtype for every name of a layer, or one for each in turn.
class DTypes : public std::vector<DType> {
 public:
  DTypes(DType all) : std::vector<DType>{all} {}
  DTypes(std::initializer_list<DType> each) : std::vector<DType>(each) {}
  DTypes(std::vector<DType> each) : std::vector<DType>(std::move(each)) {}
};

struct BayesianOptions {
  /// Whether to draw the weights, or use their means.
  bool sampling = true;
  /// The normal prior of every weight.
  double prior_mu = 0;
  double prior_sigma = 0.1;
  /// The mean and deviation, which may be 0, of the normals that fill each `mu` and each `rho`.
  std::pair<double, double> posterior_mu_initial{0, 0.1};
  std::pair<double, double> posterior_rho_initial{-3, 0.1};
  DTypes dtype = DType::float32;
  /// Seeds the initial values, unless the layer is added to a parent, which reseeds it.
  std::uint64_t seed = 0;
  /// Empty or "cpu".
  std::string device{};
};

/// A name without a shape, such as an absent bias, has no parameters.
using ParameterShapes = std::vector<std::pair<std::string, std::optional<Shape>>>;

/// The posterior of one tensor of weights: independent normals of deviation log(1 + exp(rho)).
struct WeightPosterior {
  Parameter mu;
  Parameter rho;
};

/// The base of layers with random weights. Each name gives the parameters NAME_mu and NAME_rho.
class NormalBayesianLayer : public Module {
 public:
  /// Printing appends the options that differ from their defaults to this text.
  [[nodiscard]] std::string extra_repr() const override = 0;

  /// A tensor per name, in order: mu + sigma * eps with fresh standard normal eps, or mu when not
  /// sampling, or an undefined tensor for a name without a shape.
  [[nodiscard]] std::vector<Tensor> get_bayesian_weights(Context& context) const;

  void reset_parameters(Context& context) override;
  void sample(bool mode = true) override;
  [[nodiscard]] bool is_deterministic() const override;

  [[nodiscard]] const ParameterShapes& parameter_shapes() const { return shapes_; }
  /// One posterior for each name that has a shape.
  [[nodiscard]] const std::vector<WeightPosterior>& posteriors() const { return posteriors_; }
  [[nodiscard]] const BayesianOptions& options() const { return options_; }
  [[nodiscard]] bool sampling() const { return options_.sampling; }
  [[nodiscard]] double prior_mu() const { return options_.prior_mu; }
  [[nodiscard]] double prior_sigma() const { return options_.prior_sigma; }

 protected:
  explicit NormalBayesianLayer(ParameterShapes parameter_shapes,
                               const BayesianOptions& options = {});

 private:
  void fill_posteriors(Context& context);

  ParameterShapes shapes_;
  BayesianOptions options_;
  std::vector<WeightPosterior> posteriors_;
};

}  // namespace relent::nn
