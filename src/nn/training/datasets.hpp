#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "relent/nn/trainer.hpp"

namespace relent::detail::inline training {

/// The length of the first axis. Refuses an undefined tensor, a scalar and an empty tensor.
Index count_examples(std::string_view owner, const std::string& name, const Tensor& examples);
/// The same for the inputs of one module, which must agree.
Index count_examples(std::string_view owner, const std::string& name,
                     const std::vector<Tensor>& inputs);
/// The number of examples. Throws if inputs and targets disagree. `name` is such as "training".
Index count_examples(std::string_view owner, const std::string& name,
                     const nn::MultiInputDataset& data);

inline nn::MultiInputDataset with_one_input(const nn::Dataset& data) {
  return {{data.inputs}, data.targets};
}

/// The examples [start, stop) of each input.
std::vector<Tensor> slice_each(std::vector<Tensor> inputs, Index start, Index stop);

/// The shape of one example.
inline Shape example_shape(const Tensor& examples) {
  return {examples.shape().begin() + 1, examples.shape().end()};
}

/// The indices below `count`, in order, or shuffled by `stream` if it is given.
std::vector<Index> example_order(Index count, std::optional<RandomStream> stream);

/// Describes the first example among `rows` that is not finite, as in "the target of example 7 is
/// not finite". The text is empty if there is none.
std::string describe_bad_example(const nn::MultiInputDataset& data, const std::vector<Index>& rows);

}  // namespace relent::detail::inline training
