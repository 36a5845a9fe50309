#pragma once

#include <iosfwd>

#include "nn/checkpoint/safetensors.hpp"
#include "relent/nn/checkpoint.hpp"

// The parts of saving and loading, for bytes in memory and for files that hold more than a model.
namespace relent::detail::inline checkpoint {

/// The version, the parameters and the buffers.
Safetensors checkpoint_of(const nn::Module& model);
/// Replaces the file whole or not at all.
void save_safetensors(const std::string& path, const Safetensors& contents);

/// Opens a regular file for `read`, and puts its path in any refusal.
void read_file(const std::string& path, const std::function<void(std::istream&)>& read);

/// Restores the model's parameters from a seekable stream, as nn::load_checkpoint does from a file.
void read_checkpoint(std::istream& stream, nn::Module& model);
void read_checkpoint(std::istream& stream, nn::Module& model, nn::Optimizer& optimizer,
                     Context& context);
void read_checkpoint(std::istream& stream, nn::BBBTrainer& trainer);

}  // namespace relent::detail::inline checkpoint
