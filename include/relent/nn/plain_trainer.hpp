#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "relent/nn/losses.hpp"
#include "relent/nn/trainer.hpp"

namespace relent::nn {

/// Each list has an item per epoch: the mean loss of its batches, each weighted by its size.
struct PlainHistory {
  std::vector<double> train_loss{};
  /// NaN for an epoch that had no test data.
  std::vector<double> test_loss{};
};

/// The fields that TrainerOptions has too mean the same.
struct PlainTrainerOptions {
  Index epochs = 100;
  Index batch_size = 32;
  /// It is asked for Reduction::mean.
  std::function<Tensor(const Tensor& output, const Tensor& target, Reduction)> loss = mse_loss;
  Schedule schedule{};
  /// Ends the run once an epoch's train_loss is no higher than this.
  std::optional<double> tolerance{};
  std::optional<Index> patience{};
  bool shuffle = true;
  std::uint64_t seed = 0;
  /// Is called after each epoch. If it returns false, the run ends.
  std::function<bool(const PlainHistory&)> progress{};
};

/// Minimises a loss, with no divergence and no noise to learn.
class Trainer {
 public:
  /// The model and the optimizer must outlive it.
  Trainer(Module& model, Optimizer& optimizer, const PlainTrainerOptions& options = {});

  /// Trains until the history has `epochs` epochs, as `BBBTrainer::run` does.
  PlainHistory run(const Dataset& train, const std::optional<Dataset>& test = {});
  PlainHistory run(const MultiInputDataset& train,
                   const std::optional<MultiInputDataset>& test = {});
  void set_epochs(Index epochs) { engine_.set_epochs(epochs); }

  // For the library, and not part of the interface.
  [[nodiscard]] const BBBTrainer& detail_engine() const { return engine_; }
  [[nodiscard]] BBBTrainer& detail_engine() { return engine_; }

 private:
  /// The numbers of training and test examples, which turn the engine's totals into means.
  std::shared_ptr<std::pair<double, double>> counts_;
  BBBTrainer engine_;
};

}  // namespace relent::nn
