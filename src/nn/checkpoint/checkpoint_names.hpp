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
/// The largest count that a file may hold, which leaves room to count on without overflow.
inline constexpr Index largest_count = Index{1} << 62;

inline constexpr const char* version_key = "relent.version";
inline constexpr const char* class_key = "relent.optimizer.class";
inline constexpr const char* lr_key = "relent.optimizer.lr";
inline constexpr const char* steps_prefix = "relent.optimizer.steps.";
inline constexpr const char* buffers_prefix = "relent.optimizer.buffers.";
inline constexpr const char* undefined_prefix = "relent.undefined";
inline constexpr const char* seed_key = "relent.context.seed";
inline constexpr const char* position_key = "relent.context.position";
inline constexpr const char* trainer_seed_key = "relent.trainer.seed";
inline constexpr const char* best_epoch_key = "relent.trainer.best_epoch";
// No parameter's path starts with a dot, so these tensors cannot be taken for parameters.
inline constexpr const char* optimizer_prefix = ".optimizer.";
inline constexpr const char* extra_prefix = ".extra.";
inline constexpr const char* trainer_prefix = ".trainer.";
inline constexpr const char* noise_name = ".trainer.noise_variance";
inline constexpr const char* best_noise_name = ".trainer.best_noise_variance";
inline constexpr const char* best_prefix = ".trainer.best.";
inline constexpr std::array history_lists{
    std::pair{".trainer.train_loss", &nn::History::train_loss},
    std::pair{".trainer.train_nll", &nn::History::train_nll},
    std::pair{".trainer.train_divergence", &nn::History::train_divergence},
    std::pair{".trainer.test_nll", &nn::History::test_nll}};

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
