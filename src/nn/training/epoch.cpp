#include "nn/training/epoch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "nn/training/datasets.hpp"
#include "nn/training/gaussian_likelihood.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline training {
namespace {

enum Purpose : std::uint64_t { for_order, for_training, for_testing };

RandomStream stream_for(Purpose purpose, std::uint64_t seed, Index epoch) {
  constexpr std::uint64_t trainer_id = 0x747261696e6572;
  return RandomStream(seed).child(trainer_id).child(purpose).child(epoch);
}

/// Scales the learning rate by the schedule's factor, and restores it however the epoch ends.
class ScheduledLrGuard {
 public:
  ScheduledLrGuard(nn::Optimizer& optimizer, double factor)
      : optimizer_(optimizer), lr_(optimizer.lr()) {
    optimizer.set_lr(lr_ * require_not_negative("trainer", "the schedule's factor", factor));
  }
  ScheduledLrGuard(const ScheduledLrGuard&) = delete;
  ScheduledLrGuard& operator=(const ScheduledLrGuard&) = delete;
  ~ScheduledLrGuard() { optimizer_.set_lr(lr_); }

 private:
  nn::Optimizer& optimizer_;
  double lr_;
};

const Tensor& require_scalar(std::string_view name, const Tensor& value) {
  if (!value.defined() || value.size() != 1) {
    refuse("trainer: the " + std::string(name) + " must be one number, but it is " +
           (value.defined() ? "of shape " + format_shape(value.shape()) : "undefined"));
  }
  return value;
}

/// Minus the log-likelihood of a batch, as a mean over draws of the weights.
class BatchNll {
 public:
  BatchNll(const nn::Module& model, const nn::TrainerOptions& options, const Tensor& noise_variance,
           RandomStream stream)
      : model_(model), options_(options), context_(stream()) {
    if (!options.loss) {
      noise_.emplace(noise_variance);
    }
  }

  Tensor of(const std::vector<Tensor>& inputs, const Tensor& targets) {
    Tensor total = of_one_draw(inputs, targets);
    for (Index draw = 1; draw < options_.n_samples; ++draw) {
      total += of_one_draw(inputs, targets);
    }
    return options_.n_samples == 1 ? total : total / static_cast<double>(options_.n_samples);
  }

  Context& context() { return context_; }
  [[nodiscard]] const std::optional<GaussianLikelihood>& noise() const { return noise_; }

 private:
  Tensor of_one_draw(const std::vector<Tensor>& inputs, const Tensor& targets) {
    const Tensor output = model_(inputs, context_);
    return noise_ ? noise_->nll(output, targets)
                  : require_scalar("loss", options_.loss(output, targets, Reduction::sum));
  }

  const nn::Module& model_;
  const nn::TrainerOptions& options_;
  Context context_;
  std::optional<GaussianLikelihood> noise_;
};

struct Losses {
  double loss = 0;
  double nll = 0;
  double divergence = 0;
};

[[noreturn]] void fail_step(Index epoch, Index step, const Losses& losses, std::string cause) {
  if (cause.empty()) {
    cause = "the misfit is " + format_number(losses.nll) + " and the divergence " +
            format_number(losses.divergence) + "; a lower learning rate may help";
  }
  throw std::runtime_error("trainer: the loss is " +
                           (std::isnan(losses.loss) ? "NaN" : format_number(losses.loss)) +
                           " at step " + std::to_string(step + 1) + " of epoch " +
                           std::to_string(epoch + 1) + ": " + cause);
}

/// `epochs` may end within an epoch.
double beta_after(double epochs, const nn::TrainerOptions& options) {
  const auto warmup = static_cast<double>(options.warmup_epochs);
  return epochs < warmup ? options.beta * epochs / warmup : options.beta;
}

Losses take_steps(const nn::Module& model, nn::Optimizer& optimizer,
                  const nn::TrainerOptions& options, const nn::MultiInputDataset& data,
                  const std::vector<Index>& order, Index epoch, BatchNll& batch_nll) {
  const ScheduledLrGuard rate(optimizer, options.schedule ? options.schedule(epoch) : 1);
  const Index count = std::ssize(order);
  const Index batch_size = std::min(options.batch_size, count);
  const auto share_of = [count](Index examples) {
    return static_cast<double>(examples) / static_cast<double>(count);
  };
  Losses totals;
  std::vector<Tensor> inputs(data.inputs.size());
  for (Index start = 0; start < count; start += batch_size) {
    const Index stop = std::min(start + batch_size, count);
    const std::vector<Index> rows(order.begin() + start, order.begin() + stop);
    std::ranges::transform(data.inputs, inputs.begin(),
                           [&](const Tensor& all) { return take(all, rows); });
    Tensor loss = batch_nll.of(inputs, take(data.targets, rows));
    Losses batch{.loss = loss.item(), .nll = loss.item()};
    if (options.divergence) {
      const Tensor divergence = options.divergence(model, batch_nll.context());
      batch.divergence = require_scalar("divergence", divergence).item();
      const double beta = beta_after(static_cast<double>(epoch) + share_of(stop), options);
      if (const double weight = beta * share_of(stop - start); weight > 0) {
        loss += weight * divergence;
        batch.loss += weight * batch.divergence;
      }
    }
    if (!std::isfinite(batch.loss)) {
      fail_step(epoch, start / batch_size, batch, describe_bad_example(data, rows));
    }
    // Per example, so that a learning rate suits any batch size. A short batch weighs less.
    const double scale = 1 / static_cast<double>(batch_size);
    optimizer.step(backward(loss, full(loss.shape(), scale, loss.dtype())));
    totals.loss += batch.loss;
    totals.nll += batch.nll;
    totals.divergence += share_of(stop - start) * batch.divergence;
  }
  return totals;
}

double test_nll(const nn::MultiInputDataset& data, Index batch_size, Index epoch,
                BatchNll batch_nll) {
  const NoGrad no_grad;
  const Index count = data.targets.shape()[0];
  double total = 0;
  for (Index start = 0; start < count; start += batch_size) {
    const Index stop = start + batch_size;
    total += batch_nll.of(slice_each(data.inputs, start, stop), slice(data.targets, 0, start, stop))
                 .item();
  }
  if (std::isnan(total)) {
    const std::string cause = describe_bad_example(data, example_order(count, {}));
    throw std::runtime_error("trainer: the test data's loss is NaN after the last step of epoch " +
                             std::to_string(epoch + 1) + (cause.empty() ? "" : ": " + cause));
  }
  return total;
}

Tensor current_noise_variance(const nn::TrainerOptions& options, const TrainerState& state,
                              const Tensor& targets) {
  if (options.loss) {
    return {};
  }
  if (options.noise) {
    return full(example_shape(targets), *options.noise * *options.noise, DType::float64);
  }
  if (!state.noise_variance.defined()) {
    return GaussianLikelihood::initial_variance(targets);
  }
  if (state.noise_variance.shape() != example_shape(targets)) {
    refuse("trainer: the noise was learned for targets of shape " +
           format_shape(state.noise_variance.shape()) + ", but these have " +
           format_shape(example_shape(targets)));
  }
  return state.noise_variance;
}

}  // namespace

void run_epoch(const nn::Module& model, nn::Optimizer& optimizer, const nn::TrainerOptions& options,
               const nn::MultiInputDataset& train, const std::optional<nn::MultiInputDataset>& test,
               TrainerState& state) {
  nn::History& history = state.history;
  const Index epoch = std::ssize(history.train_loss);
  const Index count = train.targets.shape()[0];
  const std::vector<Index> order =
      example_order(count, options.shuffle ? std::optional(stream_for(for_order, state.seed, epoch))
                                           : std::nullopt);

  Tensor variance = current_noise_variance(options, state, train.targets);
  BatchNll batch_nll(model, options, variance, stream_for(for_training, state.seed, epoch));
  const Losses losses = take_steps(model, optimizer, options, train, order, epoch, batch_nll);
  if (const auto& noise = batch_nll.noise(); noise && !options.noise) {
    variance = noise->learned_variance((count - 1) / options.batch_size + 1);
    state.noise_variance = variance;
  }

  // Every epoch is tested with the same draws, so that chance does not pick the best.
  history.test_nll.push_back(
      test ? test_nll(*test, options.batch_size, epoch,
                      BatchNll(model, options, variance, stream_for(for_testing, state.seed, 0)))
           : std::numeric_limits<double>::quiet_NaN());
  history.train_loss.push_back(losses.loss);
  history.train_nll.push_back(losses.nll);
  history.train_divergence.push_back(losses.divergence);
}

}  // namespace relent::detail::inline training
