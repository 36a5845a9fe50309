#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <vector>

#include "relent/nn/divergences.hpp"
#include "relent/nn/module.hpp"
#include "relent/nn/optimizers.hpp"

namespace relent::detail {
inline namespace training {
struct TrainerState;
}  // namespace training
}  // namespace relent::detail

namespace relent::nn {

/// Examples are indexed by the first axis of both tensors.
struct Dataset {
  Tensor inputs{};
  Tensor targets{};
};

/// The same for a module of several inputs.
struct MultiInputDataset {
  std::vector<Tensor> inputs{};
  Tensor targets{};
};

/// Each list has an item per epoch: a total over the examples, in nats.
struct History {
  /// train_nll + beta * train_divergence, which by default is minus the evidence lower bound. In a
  /// warm-up, beta is less.
  std::vector<double> train_loss{};
  std::vector<double> train_nll{};
  std::vector<double> train_divergence{};
  /// NaN for an epoch that had no test data.
  std::vector<double> test_nll{};
};

class BBBTrainer;

/// The factor on the optimizer's learning rate in an epoch, which is counted from 0.
using Schedule = std::function<double(Index epoch)>;
/// Falls from 1 to 0 along half a cosine, in this many epochs.
Schedule cosine_schedule(Index epochs);
/// Decays by `factor` after every `epochs` epochs.
Schedule step_schedule(Index epochs, double factor);

/// Is called after each epoch, when a checkpoint may be saved. If it returns false, the run ends.
using TrainerCallback = std::function<bool(const BBBTrainer&)>;
/// Redraws a line with the epoch, the losses and the time left. `out` must outlive it.
TrainerCallback progress_bar(std::ostream& out);

struct TrainerOptions {
  Index epochs = 100;
  Index batch_size = 32;
  /// The number of draws of the weights in each step.
  Index n_samples = 1;
  /// The weight of the divergence. 1 gives the evidence lower bound.
  double beta = 1;
  /// Minus the log-likelihood, such as `cross_entropy`. It is asked for Reduction::sum. The default
  /// is that of normal noise around the output.
  std::function<Tensor(const Tensor& output, const Tensor& target, Reduction)> loss{};
  /// The deviation of that noise. By default it is learned, for each element of a target.
  std::optional<double> noise{};
  /// Any DivergenceLoss that sums, or a function of your own. An empty one stands for 0.
  std::function<Tensor(const Module&, Context&)> divergence = GaussianKullbackLeiblerDivergence();
  /// By default the rate is constant.
  Schedule schedule{};
  /// Beta rises linearly from 0 over this many epochs (KL annealing).
  Index warmup_epochs = 0;
  /// Ends the run when test_nll has had no new low for this many epochs after the warm-up, and puts
  /// back the parameters and the noise of the lowest.
  std::optional<Index> patience{};
  /// Whether each epoch takes the examples in a fresh order.
  bool shuffle = true;
  /// Seeds the shuffling and the draws of the weights.
  std::uint64_t seed = 0;
  TrainerCallback progress{};
};

/// Bayes by backprop (Blundell et al. 2015). A batch's divergence is weighted by its fraction of
/// the examples, so an epoch counts the divergence once.
class BBBTrainer {
 public:
  /// The model and the optimizer must outlive it.
  BBBTrainer(Module& model, Optimizer& optimizer, TrainerOptions options = {});
  BBBTrainer(BBBTrainer&&) noexcept;
  BBBTrainer& operator=(BBBTrainer&&) noexcept;
  ~BBBTrainer();

  /// Trains until the history has `epochs` epochs, so a run that was stopped or loaded goes on. If
  /// the loss is not finite, it throws a std::runtime_error that names the step.
  History run(const Dataset& train, const std::optional<Dataset>& test = {});
  History run(const MultiInputDataset& train, const std::optional<MultiInputDataset>& test = {});

  /// Changes `options().epochs`, so that `run` can train further.
  void set_epochs(Index epochs);

  [[nodiscard]] const History& history() const;
  /// The deviation of the default loss's noise, in the shape of one target, or a scalar if it is
  /// fixed. Throws if there is another loss, or if nothing has been learned yet.
  [[nodiscard]] Tensor noise() const;
  /// Whether `patience` has run out.
  [[nodiscard]] bool stopped_early() const;

  [[nodiscard]] Module& model() const { return *model_; }
  [[nodiscard]] Optimizer& optimizer() const { return *optimizer_; }
  [[nodiscard]] const TrainerOptions& options() const { return options_; }

  // For the library, and not part of the interface.
  [[nodiscard]] const detail::TrainerState& detail_state() const { return *state_; }
  [[nodiscard]] detail::TrainerState& detail_state() { return *state_; }

 private:
  void keep_or_restore_best();

  Module* model_;
  Optimizer* optimizer_;
  TrainerOptions options_;
  std::unique_ptr<detail::TrainerState> state_;
};

}  // namespace relent::nn
