#pragma once

#include <cstdint>
#include <vector>

#include "relent/nn/trainer.hpp"

namespace relent::detail::inline training {

/// All that a trainer needs to resume, besides its model and its optimizer. An epoch's random
/// numbers depend on the seed and on the length of the history alone. Between epochs the optimizer
/// has its base learning rate, without the schedule's factor.
struct TrainerState {
  std::uint64_t seed = 0;
  /// Its four lists are equally long.
  nn::History history{};
  /// Float64, positive and in the shape of one target. It is undefined unless it has been learned.
  Tensor noise_variance{};

  /// With `patience`, the epoch of the lowest test_nll, from 0, or -1 before there is one.
  Index best_epoch = -1;
  /// The best epoch's values, in the order of Module::parameters. Empty while best_epoch is -1.
  std::vector<Tensor> best_parameters{};
  Tensor best_noise_variance{};
};

}  // namespace relent::detail::inline training
