#pragma once

#include <map>
#include <string>
#include <vector>

#include "relent/tensor.hpp"

// The cases of layers.json, whose form tests/data/README.md gives. Every tensor is float64.
namespace relent::test {

struct Tolerance {
  double rtol = 0;
  double atol = 0;
};

/// Checks that the shapes agree, and each element within atol + rtol * |expected|.
void check_close(const Tensor& got, const Tensor& expected, const Tolerance& tolerance);

/// What a class is built from. A boolean counts as the number 0 or 1.
struct CaseArguments {
  [[nodiscard]] double number(const std::string& name, double otherwise) const;
  [[nodiscard]] Index whole(const std::string& name) const;
  [[nodiscard]] bool flag(const std::string& name, bool otherwise) const;
  [[nodiscard]] std::string text(const std::string& name, const std::string& otherwise) const;

  /// A lone number is a list of one.
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::string> texts;
};

using NamedTensors = std::map<std::string, Tensor>;

struct LayerRecipe {
  std::string type;
  CaseArguments args;
  NamedTensors params;
};

struct LayerCase {
  std::string name;
  LayerRecipe layer;
  Tensor input;
  Tensor output;
  Tensor upstream;
  /// In "input" and in parameters.
  NamedTensors grads;
  Tolerance tol;
};

struct DivergenceCase {
  std::string name;
  std::string type;
  CaseArguments args;
  std::vector<LayerRecipe> layers;
  /// A scalar.
  Tensor value;
  Tolerance value_tol;
  /// For each layer.
  std::vector<NamedTensors> grads;
  Tolerance tol;
};

struct OptimizerStep {
  /// A scalar.
  Tensor loss;
  Tensor grad;
  Tensor w;
};

struct OptimizerCase {
  std::string name;
  std::string type;
  CaseArguments args;
  Tensor a;
  Tensor b;
  Tensor w0;
  std::vector<OptimizerStep> steps;
  Tolerance tol;
};

/// Each reads the file at its `reference_path`.
std::vector<LayerCase> read_layer_cases();
std::vector<DivergenceCase> read_divergence_cases();
std::vector<OptimizerCase> read_optimizer_cases();

}  // namespace relent::test
