#include "relent/nn/plain_trainer.hpp"

#include "core/checks.hpp"
#include "nn/training/datasets.hpp"
#include "relent/operations.hpp"

namespace relent::nn {

using namespace detail;

namespace {

using ExampleCounts = std::pair<double, double>;

PlainHistory means_of(const History& totals, const ExampleCounts& counts) {
  PlainHistory means;
  for (std::size_t epoch = 0; epoch < totals.train_nll.size(); ++epoch) {
    means.train_loss.push_back(totals.train_nll[epoch] / counts.first);
    means.test_loss.push_back(totals.test_nll[epoch] / counts.second);
  }
  return means;
}

TrainerOptions engine_options(const PlainTrainerOptions& options,
                              const std::shared_ptr<ExampleCounts>& counts) {
  if (!options.loss) {
    refuse("trainer: the loss cannot be an empty function");
  }
  const auto total = [loss = options.loss](const Tensor& output, const Tensor& target, Reduction) {
    return loss(output, target, Reduction::mean) * static_cast<double>(target.shape()[0]);
  };
  const auto goes_on = [options, counts](const BBBTrainer& engine) {
    const History& totals = engine.history();
    return (!options.progress || options.progress(means_of(totals, *counts))) &&
           !(options.tolerance && totals.train_nll.back() / counts->first <= *options.tolerance);
  };
  return {.epochs = options.epochs,
          .batch_size = options.batch_size,
          .loss = total,
          .divergence = {},
          .schedule = options.schedule,
          .patience = options.patience,
          .shuffle = options.shuffle,
          .seed = options.seed,
          .progress = goes_on};
}

}  // namespace

Trainer::Trainer(Module& model, Optimizer& optimizer, const PlainTrainerOptions& options)
    : counts_(std::make_shared<ExampleCounts>()),
      engine_(model, optimizer, engine_options(options, counts_)) {}

PlainHistory Trainer::run(const Dataset& train, const std::optional<Dataset>& test) {
  return run(with_one_input(train), test ? std::optional(with_one_input(*test)) : std::nullopt);
}

PlainHistory Trainer::run(const MultiInputDataset& train,
                          const std::optional<MultiInputDataset>& test) {
  *counts_ = {count_examples("trainer", "training", train),
              test ? count_examples("trainer", "test", *test) : 1};
  return means_of(engine_.run(train, test), *counts_);
}

}  // namespace relent::nn
