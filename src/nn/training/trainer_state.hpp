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
  nn::History history{};  ///< The losses of each epoch so far, in four equally long lists.
  /// The likelihood's learned variance, if any: float64, positive and in the shape of one target.
  Tensor noise_variance{};

  /// With `patience`, the epoch of the lowest test_nll, from 0, or -1 before there is one.
  Index best_epoch = -1;
  /// The parameters at the best epoch, in Module::parameters order. Empty while best_epoch is -1.
  std::vector<Tensor> best_parameters{};
  Tensor best_noise_variance{};  ///< The noise variance at the best epoch.
};

}  // namespace relent::detail::inline training
