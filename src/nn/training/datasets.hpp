#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "relent/nn/trainer.hpp"

namespace relent::detail::inline training {

/// The length of the first axis. Refuses an undefined tensor, a scalar and one without examples.
Index count_examples(std::string_view owner, const std::string& name, const Tensor& examples);
/// Counts the inputs and the targets, which must agree. `name` is such as "training".
Index count_examples(std::string_view owner, const std::string& name, const nn::Dataset& data);

/// The shape of one example.
inline Shape example_shape(const Tensor& examples) {
  return {examples.shape().begin() + 1, examples.shape().end()};
}

/// The numbers below `count`, in order, or shuffled by a stream if there is one.
std::vector<Index> example_order(Index count, std::optional<RandomStream> stream);

/// Such as "the target of example 7 is not finite", for the first such among `rows`, or else empty.
std::string describe_bad_example(const nn::Dataset& data, const std::vector<Index>& rows);

}  // namespace relent::detail::inline training
