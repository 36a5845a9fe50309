#include "nn/training/datasets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline training {

Index count_examples(std::string_view owner, const std::string& name, const Tensor& examples) {
  const std::string subject = std::string(owner) + ": the " + name;
  if (!examples.defined()) {
    refuse(subject + " are an undefined tensor");
  }
  if (examples.ndim() == 0 || examples.size() == 0) {
    refuse(subject + " need examples on their first axis, but their shape is " +
           format_shape(examples.shape()));
  }
  return examples.shape()[0];
}

Index count_examples(std::string_view owner, const std::string& name,
                     const std::vector<Tensor>& inputs) {
  const Index count = count_examples(owner, name, inputs.empty() ? Tensor() : inputs[0]);
  for (const Tensor& each : inputs) {
    if (count_examples(owner, name, each) != count) {
      refuse(std::string(owner) + ": the " + name + " must be equally long, but their shapes are " +
             format_shape(inputs[0].shape()) + " and " + format_shape(each.shape()));
    }
  }
  return count;
}

std::vector<Tensor> slice_each(std::vector<Tensor> inputs, Index start, Index stop) {
  for (Tensor& each : inputs) {
    each = slice(each, 0, start, stop);
  }
  return inputs;
}

Index count_examples(std::string_view owner, const std::string& name,
                     const nn::MultiInputDataset& data) {
  const Index inputs = count_examples(owner, name + " inputs", data.inputs);
  const Index targets = count_examples(owner, name + " targets", data.targets);
  if (inputs != targets) {
    refuse(std::string(owner) + ": there are " + std::to_string(inputs) + " " + name +
           " inputs, but " + std::to_string(targets) + " targets");
  }
  return inputs;
}

std::vector<Index> example_order(Index count, std::optional<RandomStream> stream) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  // std::shuffle differs between standard libraries. The remainder's bias is below 2^-30.
  for (Index i = count - 1; stream && i > 0; --i) {
    std::swap(order[i], order[(*stream)() % static_cast<std::uint64_t>(i + 1)]);
  }
  return order;
}

std::string describe_bad_example(const nn::MultiInputDataset& data,
                                 const std::vector<Index>& rows) {
  const auto is_finite = [](const Tensor& examples, Index row) {
    return std::ranges::all_of(slice(examples, 0, row, row + 1).values(),
                               [](double value) { return std::isfinite(value); });
  };
  for (const Index row : rows) {
    if (const bool has_good_input = std::ranges::all_of(
            data.inputs, [&](const Tensor& each) { return is_finite(each, row); });
        !has_good_input || !is_finite(data.targets, row)) {
      return std::string(has_good_input ? "the target" : "the input") + " of example " +
             std::to_string(row) + " is not finite";
    }
  }
  return {};
}

}  // namespace relent::detail::inline training
