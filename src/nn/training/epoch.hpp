#pragma once

#include <optional>

#include "nn/training/trainer_state.hpp"

namespace relent::detail::inline training {

/// Trains for one epoch, a step per batch, and records it in `state`. The data are already checked.
void run_epoch(const nn::Module& model, nn::Optimizer& optimizer, const nn::TrainerOptions& options,
               const nn::MultiInputDataset& train, const std::optional<nn::MultiInputDataset>& test,
               TrainerState& state);

}  // namespace relent::detail::inline training
