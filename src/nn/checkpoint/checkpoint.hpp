#pragma once

#include <iosfwd>

#include "relent/nn/checkpoint.hpp"

// nn::load_checkpoint from a stream that can seek, such as one over bytes in memory.
namespace relent::detail::inline checkpoint {

/// Restores the model's parameters from a seekable stream, as nn::load_checkpoint does from a file.
void read_checkpoint(std::istream& stream, nn::Module& model);
void read_checkpoint(std::istream& stream, nn::Module& model, nn::Optimizer& optimizer,
                     Context& context);
void read_checkpoint(std::istream& stream, nn::BBBTrainer& trainer);

}  // namespace relent::detail::inline checkpoint
