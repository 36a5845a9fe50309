#include "relent/autodiff.hpp"

#include <functional>
#include <string_view>
#include <utility>

#include "core/checks.hpp"
#include "tensor/node.hpp"
#include "tensor/pieces.hpp"
#include "tensor/storage.hpp"

namespace relent {

using namespace detail;

namespace {

void require_shape(std::string_view what, const Tensor& tensor, const Shape& wanted) {
  if (tensor.detail_node()->shape != wanted) {
    refuse(std::string(what) + " must have the shape " + format_shape(wanted) + ", but it has " +
           format_shape(tensor.shape()));
  }
}

std::uint64_t serial_of(const Parameter& parameter) {
  return parameter.value().detail_node()->serial;
}

Tensor leaf(Tensor value, std::uint64_t serial) {
  const bool is_spare = value.detail_node().use_count() == 1 && !value.requires_grad();
  Tensor tensor = is_spare ? std::move(value) : value.detach();
  tensor.detail_node()->serial = serial;
  return tensor;
}

bool is_unshared(const Tensor& tensor) {
  return tensor.detail_node().use_count() == 1 && tensor.detail_node()->storage.use_count() == 1;
}

/// Reuses the memory of a term that nothing else holds.
Tensor added(Tensor a, Tensor b) {
  Tensor out = is_unshared(a) ? a : is_unshared(b) ? b : uninitialised(a.shape(), a.dtype());
  with_dtype(a.dtype(), [&]<class T>(T) {
    const T* first = elements<T>(a);
    const T* second = elements<T>(b);
    T* sum = writable<T>(out);
    for_pieces_in_parallel(a.size(), [=](Index start, Index n) {
#pragma omp simd
      for (Index i = start; i < start + n; ++i) {
        sum[i] = first[i] + second[i];
      }
    });
  });
  return out;
}

struct Waiting {
  const TensorNode* node = nullptr;
  Tensor gradient;
};

/// The latest node first: by then every use of it has been seen.
using Frontier = std::map<std::uint64_t, Waiting, std::greater<>,
                          ReusingAllocator<std::pair<const std::uint64_t, Waiting>>>;

void pass_to(const Tensor& input, Tensor gradient, Frontier& frontier) {
  const TensorNode* node = input.detail_node().get();
  require_shape("the gradient that an operation gives its input", gradient, node->shape);
  if (gradient.detail_node()->dtype != node->dtype) {
    gradient = gradient.to(node->dtype);
  }
  if (gradient.detail_node()->serial != 0) {
    gradient = gradient.detach();
  }
  Waiting& waiting = frontier[node->serial];
  waiting.node = node;
  waiting.gradient = waiting.gradient.defined()
                         ? added(std::move(waiting.gradient), std::move(gradient))
                         : std::move(gradient);
}

}  // namespace

Parameter::Parameter(const Tensor& initial)
    : value_(std::make_shared<Tensor>(leaf(initial, next_serial()))) {}

void Parameter::set(Tensor value) {
  require_shape("a parameter's new value", value, value_->shape());
  value = value.to(value_->dtype());
  *value_ = leaf(std::move(value), serial_of(*this));
}

bool Gradients::contains(const Parameter& parameter) const {
  return by_parameter_.contains(serial_of(parameter));
}

Tensor Gradients::operator[](const Parameter& parameter) const {
  const auto found = by_parameter_.find(serial_of(parameter));
  return found != by_parameter_.end() ? found->second
                                      : zeros(parameter.value().shape(), parameter.value().dtype());
}

void Gradients::set(const Parameter& parameter, const Tensor& gradient) {
  require_shape("a parameter's gradient", gradient, parameter.value().shape());
  by_parameter_[serial_of(parameter)] = gradient.to(parameter.value().dtype()).detach();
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
  Frontier frontier;
  pass_to(output, upstream, frontier);
  while (!frontier.empty()) {
    Waiting latest = std::move(frontier.begin()->second);
    frontier.erase(frontier.begin());
    const TensorNode& node = *latest.node;
    if (node.inputs.empty()) {
      gradients.by_parameter_.emplace(node.serial, std::move(latest.gradient));
      continue;
    }
    std::vector<Tensor> parts = node.backward(latest.gradient);
    latest.gradient = {};
    if (parts.size() != node.inputs.size()) {
      refuse("an operation with " + std::to_string(node.inputs.size()) + " inputs gave " +
             std::to_string(parts.size()) + " gradients");
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].defined() && node.inputs[i].defined() && node.inputs[i].requires_grad()) {
        pass_to(node.inputs[i], std::move(parts[i]), frontier);
      }
    }
  }
  return gradients;
}

Tensor custom_op(const Tensor& result, std::vector<Tensor> inputs, BackwardFunction backward) {
  if (!backward) {
    refuse("custom_op: backward is an empty function");
  }
  return is_recorded(inputs) ? record(result.detach(), std::move(inputs), std::move(backward))
                             : result.detach();
}

}  // namespace relent
