#include "relent/nn/networks.hpp"

#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"

namespace relent::nn {

using namespace detail;

DeepOperatorNetwork::DeepOperatorNetwork(Index out_channels)
    : out_channels_(require_count("DeepOperatorNetwork", "out_channels", out_channels, 1,
                                  limits::tensor_elements)) {}

Tensor DeepOperatorNetwork::forward_inputs(const std::vector<Tensor>& inputs,
                                           Context& context) const {
  if (inputs.size() != 2) {
    refuse_value(class_name(), "the number of inputs", "2, x and f_x",
                 static_cast<double>(inputs.size()));
  }
  const Tensor branch = child(0)(inputs[1], context);
  const Tensor trunk = child(1)(inputs[0], context);
  if (branch.ndim() == 0 || trunk.ndim() == 0 || branch.shape().back() != trunk.shape().back() ||
      trunk.shape().back() % out_channels_ != 0) {
    refuse(class_name() + ": the branch gives the shape " + format_shape(branch.shape()) +
           " and the trunk " + format_shape(trunk.shape()) +
           ", but they must end in one width, a multiple of out_channels");
  }
  const Tensor products = branch * trunk;
  Shape shape = products.shape();
  shape.push_back(std::exchange(shape.back(), out_channels_) / out_channels_);
  return sum(reshape(products, shape), -1);
}

std::string DeepOperatorNetwork::extra_repr() const {
  return out_channels_ == 1 ? "" : "out_channels=" + std::to_string(out_channels_);
}

}  // namespace relent::nn
