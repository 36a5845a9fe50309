#include "relent/nn/trainer.hpp"

#include <algorithm>
#include <set>

#include "core/checks.hpp"
#include "nn/training/datasets.hpp"
#include "nn/training/epoch.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

namespace {

constexpr std::string_view owner = "trainer";

void check(const TrainerOptions& options) {
  require_count(owner, "epochs", options.epochs, 0, limits::samples);
  require_count(owner, "batch_size", options.batch_size, 1, limits::samples);
  require_count(owner, "n_samples", options.n_samples, 1, limits::samples);
  require_not_negative(owner, "beta", options.beta);
  require_count(owner, "warmup_epochs", options.warmup_epochs, 0, limits::samples);
  require_count(owner, "patience", options.patience.value_or(1), 1, limits::samples);
  require_positive(owner, "noise", options.noise.value_or(1));
  if (options.noise && options.loss) {
    refuse("trainer: noise belongs to the default loss, so it cannot be given with another");
  }
}

void require_shared_parameter(const Module& model, const Optimizer& optimizer) {
  std::set<const Tensor*> own;
  for (const Parameter& parameter : model.parameters()) {
    own.insert(&parameter.value());
  }
  if (std::ranges::none_of(optimizer.parameters(),
                           [&](const Parameter& each) { return own.contains(&each.value()); })) {
    refuse("trainer: the optimizer has none of the model's parameters");
  }
}

void check(const MultiInputDataset& train, const std::optional<MultiInputDataset>& test,
           const TrainerOptions& options) {
  count_examples(owner, "training", train);
  if (!test) {
    if (options.patience) {
      refuse("trainer: patience needs test data");
    }
    return;
  }
  count_examples(owner, "test", *test);
  if (!options.loss && example_shape(test->targets) != example_shape(train.targets)) {
    refuse("trainer: a training target has the shape " +
           format_shape(example_shape(train.targets)) + ", but a test target has " +
           format_shape(example_shape(test->targets)));
  }
}

}  // namespace

BBBTrainer::BBBTrainer(Module& model, Optimizer& optimizer, TrainerOptions options)
    : model_(&model),
      optimizer_(&optimizer),
      options_(std::move(options)),
      state_(std::make_unique<TrainerState>(TrainerState{.seed = options_.seed})) {
  check(options_);
  require_shared_parameter(model, optimizer);
}

BBBTrainer::BBBTrainer(BBBTrainer&&) noexcept = default;
BBBTrainer& BBBTrainer::operator=(BBBTrainer&&) noexcept = default;
BBBTrainer::~BBBTrainer() = default;

History BBBTrainer::run(const Dataset& train, const std::optional<Dataset>& test) {
  return run(with_one_input(train), test ? std::optional(with_one_input(*test)) : std::nullopt);
}

History BBBTrainer::run(const MultiInputDataset& train,
                        const std::optional<MultiInputDataset>& test) {
  check(train, test, options_);
  if (const std::vector<Parameter>& learned = optimizer_->parameters();
      !should_record({learned.front().value()})) {
    refuse("trainer: it cannot learn while a NoGrad lives on this thread");
  }
  while (std::ssize(history().train_loss) < options_.epochs && !stopped_early()) {
    run_epoch(*model_, *optimizer_, options_, train, test, *state_);
    if (options_.patience && std::ssize(history().train_loss) >= options_.warmup_epochs) {
      keep_or_restore_best();
    }
    if (options_.progress && !options_.progress(*this)) {
      break;
    }
  }
  return history();
}

void BBBTrainer::keep_or_restore_best() {
  TrainerState& state = *state_;
  const std::vector<double>& scores = state.history.test_nll;
  std::vector<Parameter> parameters = model_->parameters();
  if (state.best_epoch < 0 || scores.back() < scores[state.best_epoch]) {
    state.best_epoch = std::ssize(scores) - 1;
    state.best_noise_variance = state.noise_variance;
    state.best_parameters.clear();
    for (const Parameter& parameter : parameters) {
      state.best_parameters.push_back(parameter.value().detach());
    }
  } else if (stopped_early()) {
    state.noise_variance = state.best_noise_variance;
    for (std::size_t i = 0; i < std::min(parameters.size(), state.best_parameters.size()); ++i) {
      parameters[i].set(state.best_parameters[i]);
    }
  }
}

void BBBTrainer::set_epochs(Index epochs) {
  options_.epochs = require_count(owner, "epochs", epochs, 0, limits::samples);
}

const History& BBBTrainer::history() const { return state_->history; }

Tensor BBBTrainer::noise() const {
  if (options_.loss) {
    refuse("trainer: there is a noise only with the default loss");
  }
  if (options_.noise) {
    return full({}, *options_.noise, DType::float64);
  }
  if (!state_->noise_variance.defined()) {
    refuse("trainer: the noise is not known before the first epoch");
  }
  return sqrt(state_->noise_variance);
}

bool BBBTrainer::stopped_early() const {
  return options_.patience && state_->best_epoch >= 0 &&
         std::ssize(history().test_nll) - 1 - state_->best_epoch >= *options_.patience;
}

}  // namespace relent::nn
