#include "relent/autodiff.hpp"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "core/checks.hpp"
#include "tensor/backward_queue.hpp"
#include "tensor/node.hpp"

namespace relent {

using namespace detail;

namespace {

[[noreturn]] void refuse_shape(std::string_view what, const Tensor& tensor, const Shape& wanted) {
  refuse(std::string(what) + " must have the shape " + format_shape(wanted) + ", but it has " +
         format_shape(tensor.shape()));
}

inline void require_shape(std::string_view what, const Tensor& tensor, const Shape& wanted) {
  if (!is_same_shape(tensor.shape(), wanted)) {
    refuse_shape(what, tensor, wanted);
  }
}

std::uint64_t sequence_nr_of(const Parameter& parameter) { return node_of(parameter).sequence_nr; }

Tensor make_leaf(Tensor value, std::uint64_t sequence_nr) {
  const bool is_reusable = is_sole_owner(value) && !value.requires_grad();
  Tensor tensor = is_reusable ? std::move(value) : value.detach();
  node_of(tensor).sequence_nr = sequence_nr;
  return tensor;
}

/// Where a parameter's gradient is, or would be inserted.
template <class List>
auto lower_bound_in(List& by_parameter, const Parameter& parameter) {
  return std::ranges::lower_bound(by_parameter, sequence_nr_of(parameter), std::greater<>(),
                                  [](const auto& entry) { return entry.first; });
}

template <class List>
const Tensor* find_in(const List& by_parameter, const Parameter& parameter) {
  const auto place = lower_bound_in(by_parameter, parameter);
  return place != by_parameter.end() && place->first == sequence_nr_of(parameter) ? &place->second
                                                                                  : nullptr;
}

void accumulate_grad(const Tensor& input, Tensor gradient, BackwardQueue& queue) {
  require_shape("the gradient that an operation gives its input", gradient, input.shape());
  if (gradient.dtype() != input.dtype()) {
    gradient = gradient.to(input.dtype());
  }
  if (gradient.requires_grad()) {
    gradient = gradient.detach();
  }
  queue.add(node_of(input), std::move(gradient));
}

}  // namespace

Parameter::Parameter(const Tensor& initial)
    : value_(std::make_shared<Tensor>(make_leaf(initial, next_sequence_nr()))) {}

void Parameter::set(Tensor value) {
  require_shape("a parameter's new value", value, value_->shape());
  if (value.dtype() != value_->dtype()) {
    value = value.to(value_->dtype());
  }
  *value_ = make_leaf(std::move(value), sequence_nr_of(*this));
}

bool Gradients::contains(const Parameter& parameter) const {
  return find_in(by_parameter_, parameter) != nullptr;
}

Tensor Gradients::operator[](const Parameter& parameter) const {
  const Tensor* found = find_in(by_parameter_, parameter);
  return found != nullptr ? *found : zeros(parameter.value().shape(), parameter.value().dtype());
}

void Gradients::set(const Parameter& parameter, const Tensor& gradient) {
  require_shape("a parameter's gradient", gradient, parameter.value().shape());
  Tensor constant = gradient.to(parameter.value().dtype()).detach();
  const auto place = lower_bound_in(by_parameter_, parameter);
  if (contains(parameter)) {
    place->second = std::move(constant);
  } else {
    by_parameter_.emplace(place, sequence_nr_of(parameter), std::move(constant));
  }
}

Gradients backward(const Tensor& loss) {
  if (loss.size() != 1) {
    refuse("backward needs a loss of one element, but its shape is " + format_shape(loss.shape()));
  }
  return backward(loss, ones(loss.shape(), loss.dtype()));
}

Gradients backward(const Tensor& output, const Tensor& upstream) {
  if (!output.requires_grad()) {
    refuse("backward: the tensor depends on no parameter, or was computed under NoGrad");
  }
  require_shape("backward: upstream", upstream, output.shape());
  const NoGrad no_grad;
  Gradients gradients;
  BackwardQueue queue;
  PooledVector<Tensor> grads;
  grads.reserve(8);
  accumulate_grad(output, upstream, queue);
  while (!queue.empty()) {
    auto [latest, gradient] = queue.pop();
    const TensorNode& node = *latest;
    if (!node.grad_fn) {
      if (gradients.by_parameter_.empty()) {
        gradients.by_parameter_.reserve(queue.size() + 1);
      }
      gradients.by_parameter_.emplace_back(node.sequence_nr, std::move(gradient));
      continue;
    }
    grads.clear();
    node.grad_fn->run(gradient, node.inputs, grads);
    gradient = {};
    if (grads.size() != node.inputs.size()) {
      refuse("an operation with " + std::to_string(node.inputs.size()) + " inputs gave " +
             std::to_string(grads.size()) + " gradients");
    }
    for (std::size_t i = 0; i < grads.size(); ++i) {
      if (grads[i].defined() && node.inputs[i].defined() && node.inputs[i].requires_grad()) {
        accumulate_grad(node.inputs[i], std::move(grads[i]), queue);
      }
    }
  }
  return gradients;
}

Tensor custom_op(const Tensor& result, std::vector<Tensor> inputs, BackwardFunction backward) {
  if (!backward) {
    refuse("custom_op: backward is an empty function");
  }
  return record(result.detach(), std::move(inputs), std::move(backward));
}

}  // namespace relent
