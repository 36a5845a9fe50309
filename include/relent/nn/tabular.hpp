#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "relent/tensor.hpp"

namespace relent::detail {
inline namespace tabular {
class Ensemble;
}  // namespace tabular
}  // namespace relent::detail

// Bayesian networks for tables, which scale, train and calibrate themselves. Inputs have the shape
// (rows, columns), in any units. Results are float64. Copies share the fitted model.
namespace relent::nn {

struct TabularOptions {
  /// The width of each hidden layer.
  std::vector<Index> hidden{50};
  std::uint64_t seed = 0;
};

class TabularModel {
 public:
  [[nodiscard]] const TabularOptions& options() const { return options_; }
  /// Writes the whole fitted model as a checkpoint, which `load` needs no code to rebuild.
  void save(const std::string& path) const;

  // For the library, and not part of the interface.
  /// Throws before `fit`.
  [[nodiscard]] const detail::Ensemble& detail_ensemble() const;
  void detail_set(std::shared_ptr<const detail::Ensemble> ensemble);

 private:
  friend class BayesianRegressor;
  friend class BayesianClassifier;
  explicit TabularModel(TabularOptions options) : options_(std::move(options)) {}

  TabularOptions options_;
  std::shared_ptr<const detail::Ensemble> ensemble_;
};

class BayesianRegressor : public TabularModel {
 public:
  explicit BayesianRegressor(TabularOptions options = {}) : TabularModel(std::move(options)) {}
  static BayesianRegressor load(const std::string& path);

  /// `targets` has the shape (rows) or (rows, outputs), and so has each prediction.
  BayesianRegressor& fit(const Tensor& inputs, const Tensor& targets);

  [[nodiscard]] Tensor predict(const Tensor& inputs) const {
    return predict_with_std(inputs).first;
  }
  /// The mean and the standard deviation of a new target, noise included.
  [[nodiscard]] std::pair<Tensor, Tensor> predict_with_std(const Tensor& inputs) const;
  /// The bounds between which a new target falls with this probability.
  [[nodiscard]] std::pair<Tensor, Tensor> predict_interval(const Tensor& inputs,
                                                           double level = 0.95) const;
};

class BayesianClassifier : public TabularModel {
 public:
  explicit BayesianClassifier(TabularOptions options = {}) : TabularModel(std::move(options)) {}
  static BayesianClassifier load(const std::string& path);

  /// `labels` has the shape (rows), and holds whole numbers from 0.
  BayesianClassifier& fit(const Tensor& inputs, const Tensor& labels);

  /// The most probable class of each row.
  [[nodiscard]] Tensor predict(const Tensor& inputs) const;
  /// The shape is (rows, classes).
  [[nodiscard]] Tensor predict_proba(const Tensor& inputs) const;
};

}  // namespace relent::nn
