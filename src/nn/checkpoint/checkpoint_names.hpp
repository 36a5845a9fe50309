#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "relent/nn/trainer.hpp"

// What a checkpoint holds, and under which names. docs/checkpoints.md is the format's definition:
// every later release must read it, so no name here may change.
namespace relent::detail::inline checkpoint {

inline constexpr Index format_version = 1;
/// The largest counter (of steps, say) that a file may hold, so that adding to it cannot overflow.
inline constexpr Index largest_count = Index{1} << 62;

inline constexpr const char* version_key = "relent.version";
/// Its value is the class name.
inline constexpr const char* class_key = "relent.optimizer.class";
inline constexpr const char* lr_key = "relent.optimizer.lr";
inline constexpr const char* steps_prefix = "relent.optimizer.steps.";  ///< + name: its step count.
inline constexpr const char* buffers_prefix = "relent.optimizer.buffers.";  ///< + name: how many.
/// This prefix and a tensor's name make a metadata key, which marks that tensor as undefined.
inline constexpr const char* undefined_prefix = "relent.undefined";
inline constexpr const char* seed_key = "relent.context.seed";
inline constexpr const char* position_key = "relent.context.position";  ///< Its next stream.
inline constexpr const char* trainer_seed_key = "relent.trainer.seed";
inline constexpr const char* best_epoch_key = "relent.trainer.best_epoch";
// No parameter's path starts with a dot, so these tensors cannot be taken for parameters.
inline constexpr const char* module_buffer_prefix = ".buffer.";
inline constexpr const char* optimizer_prefix = ".optimizer.";
/// Names optimized parameters outside the model.
inline constexpr const char* extra_prefix = ".extra.";
inline constexpr const char* trainer_prefix = ".trainer.";
inline constexpr const char* noise_name = ".trainer.noise_variance";
inline constexpr const char* best_noise_name = ".trainer.best_noise_variance";
/// Names the best epoch's parameters.
inline constexpr const char* best_prefix = ".trainer.best.";
/// Each list of nn::History, with the name of the tensor that stores it.
inline constexpr std::array history_lists{
    std::pair{".trainer.train_loss", &nn::History::train_loss},
    std::pair{".trainer.train_nll", &nn::History::train_nll},
    std::pair{".trainer.train_divergence", &nn::History::train_divergence},
    std::pair{".trainer.test_nll", &nn::History::test_nll}};

/// The tensor name of the optimizer's state buffer number `position` for `parameter`.
inline std::string buffer_name(const std::string& parameter, Index position) {
  return optimizer_prefix + parameter + "." + std::to_string(position);
}

/// Names each of the optimizer's parameters by its path in the model, or else as ".extra.N".
inline std::vector<std::string> parameter_names(const nn::Module& model,
                                                const nn::Optimizer& optimizer) {
  std::map<const Tensor*, std::string> paths;
  for (const auto& [path, parameter] : model.named_parameters()) {
    paths.emplace(&parameter.value(), path);
  }
  std::vector<std::string> names;
  Index extras = 0;
  for (const Parameter& parameter : optimizer.parameters()) {
    const auto found = paths.find(&parameter.value());
    names.push_back(found != paths.end() ? found->second : extra_prefix + std::to_string(extras++));
  }
  return names;
}

}  // namespace relent::detail::inline checkpoint
