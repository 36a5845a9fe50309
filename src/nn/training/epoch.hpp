#pragma once

#include <optional>

#include "nn/training/trainer_state.hpp"

namespace relent::detail::inline training {

/// Takes a step for each batch, and then adds the epoch to the state. The data have been checked.
void run_epoch(const nn::Module& model, nn::Optimizer& optimizer, const nn::TrainerOptions& options,
               const nn::Dataset& train, const std::optional<nn::Dataset>& test,
               TrainerState& state);

}  // namespace relent::detail::inline training
