#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "relent/nn/module.hpp"

// UQpy's networks. Each takes over modules that are already built, and keeps their values.
namespace relent::nn {

/// Runs its child "network", so its checkpoint has the names that UQpy's class of this name wants.
class FeedForwardNeuralNetwork final : public Sequential {
 public:
  template <std::derived_from<Module> Network>
  explicit FeedForwardNeuralNetwork(Network network) {
    attach("network", std::make_unique<Network>(std::move(network)));
  }
};

/// DeepONet (Lu et al. 2021). It takes the points x and a function's values f_x, in that order. The
/// last axis of trunk(x) and of branch(f_x) is cut into `out_channels` parts, and each output is
/// the dot product of two parts. The other axes broadcast.
class DeepOperatorNetwork final : public MultiInputModule {
 public:
  template <std::derived_from<Module> Branch, std::derived_from<Module> Trunk>
  DeepOperatorNetwork(Branch branch_network, Trunk trunk_network, Index out_channels = 1)
      : DeepOperatorNetwork(out_channels) {
    attach("branch_network", std::make_unique<Branch>(std::move(branch_network)));
    attach("trunk_network", std::make_unique<Trunk>(std::move(trunk_network)));
  }

  Tensor forward_inputs(const std::vector<Tensor>& inputs, Context& context) const override;
  [[nodiscard]] std::string extra_repr() const override;

 private:
  explicit DeepOperatorNetwork(Index out_channels);

  Index out_channels_;
};

}  // namespace relent::nn
