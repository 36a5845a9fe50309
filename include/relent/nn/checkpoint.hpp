#pragma once

#include <string>

#include "relent/nn/module.hpp"
#include "relent/nn/optimizers.hpp"
#include "relent/nn/plain_trainer.hpp"

namespace relent::limits {
inline constexpr Index checkpoint_header_bytes = Index{16} << 20;
/// The most axes that a tensor in a checkpoint may have.
inline constexpr Index checkpoint_axes = 64;
}  // namespace relent::limits

// A checkpoint is a safetensors file with the parameters under their paths, such as "0.weight_mu".
// It holds what training changes. Layers and options come from your code, which builds the same
// objects and then loads into them.
namespace relent::nn {

/// The file is replaced whole or not at all. A path that cannot be written throws
/// std::invalid_argument, and a failed write, as on a full disk, std::system_error.
void save_checkpoint(const std::string& path, const Module& model);
/// Adds all that a loop of your own needs to go on with the same bits: the optimizer's state and
/// learning rate, those of its parameters that are not the model's, and the context.
void save_checkpoint(const std::string& path, const Module& model, const Optimizer& optimizer,
                     const Context& context);
/// Saves the model, the optimizer, the history, the learned noise and the best epoch. Call it
/// between runs or from the `progress` callback.
void save_checkpoint(const std::string& path, const BBBTrainer& trainer);
void save_checkpoint(const std::string& path, const Trainer& trainer);

/// Sets the parameters from any checkpoint, or from a safetensors file of just those names and
/// shapes. F16, BF16, F32 and F64 are converted to each parameter's dtype. A file that does not fit
/// throws std::invalid_argument and changes nothing.
void load_checkpoint(const std::string& path, Module& model);
/// The optimizer must be of the class that was saved, and update the same parameters.
void load_checkpoint(const std::string& path, Module& model, Optimizer& optimizer,
                     Context& context);
/// Loads a trainer's checkpoint. `run` then resumes at the next epoch, with the saved seed.
void load_checkpoint(const std::string& path, BBBTrainer& trainer);
void load_checkpoint(const std::string& path, Trainer& trainer);

}  // namespace relent::nn
