#pragma once

#include <relent/nn/prediction.hpp>

namespace relent::uci {

/// Tunes and trains a network of one hidden layer on `train`. It predicts in the targets' units.
nn::Prediction learn_and_predict(const nn::Dataset& train, const Tensor& inputs,
                                 std::uint64_t seed);

}  // namespace relent::uci
