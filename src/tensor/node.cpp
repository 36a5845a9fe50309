#include "tensor/node.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/checks.hpp"
#include "tensor/storage.hpp"

namespace relent {
namespace detail {
namespace {

thread_local bool is_recording = true;

struct Remains {
  std::vector<Tensor> inputs;
  BackwardFunction backward;
};

/// What is left to free, while a node's destructor runs on this thread.
thread_local std::vector<Remains>* remains = nullptr;

bool needs_gradient(const Tensor& input) {
  return input.defined() && input.detail_node()->serial != 0;
}

std::shared_ptr<TensorNode> node_without_storage(Shape shape, DType dtype) {
  auto node = std::allocate_shared<TensorNode>(ReusingAllocator<TensorNode>());
  node->size = size_of(shape);
  node->shape = std::move(shape);
  node->dtype = dtype;
  return node;
}

Index bytes_of(DType dtype) {
  if (dtype != DType::float32 && dtype != DType::float64) {
    refuse_value("tensor", "dtype", "float32 or float64", static_cast<int>(dtype));
  }
  return dtype == DType::float32 ? 4 : 8;
}

}  // namespace

TensorNode::~TensorNode() {
  if (inputs.empty()) {
    return;
  }
  if (remains != nullptr) {
    remains->push_back({std::move(inputs), std::move(backward)});
    return;
  }
  std::vector<Remains> pending;
  remains = &pending;
  inputs.clear();
  backward = nullptr;
  while (!pending.empty()) {
    // Moved out first, since freeing it adds to the list.
    const Remains last = std::move(pending.back());
    pending.pop_back();
  }
  remains = nullptr;
}

Index size_of(const Shape& shape) {
  Index size = 1;
  for (const Index length : shape) {
    if (length < 0) {
      refuse("the lengths of a shape cannot be negative, but it is " + format_shape(shape));
    }
    // Empty axes aside, so that no stride can overflow either.
    if (__builtin_mul_overflow(size, std::max<Index>(length, 1), &size) ||
        size > limits::tensor_elements) {
      refuse("the shape " + format_shape(shape) + " is past the limit of " +
             std::to_string(limits::tensor_elements) + " elements in a tensor");
    }
  }
  return std::find(shape.begin(), shape.end(), 0) == shape.end() ? size : 0;
}

std::string format_shape(const Shape& shape) {
  std::string text;
  for (const Index length : shape) {
    text += (text.empty() ? "" : ", ") + std::to_string(length);
  }
  return "(" + text + ")";
}

Tensor uninitialised(Shape shape, DType dtype) {
  std::shared_ptr<TensorNode> node = node_without_storage(std::move(shape), dtype);
  node->storage = allocate_storage(node->size * bytes_of(dtype));
  return Tensor(std::move(node));
}

Tensor view_of(const Tensor& tensor, Shape shape, Index offset) {
  const TensorNode& source = *tensor.detail_node();
  std::shared_ptr<TensorNode> node = node_without_storage(std::move(shape), source.dtype);
  node->storage = {source.storage,
                   static_cast<char*>(source.storage.get()) + offset * bytes_of(source.dtype)};
  return Tensor(std::move(node));
}

bool is_recorded(std::initializer_list<std::reference_wrapper<const Tensor>> inputs) {
  return is_recording && std::any_of(inputs.begin(), inputs.end(), needs_gradient);
}

bool is_recorded(const std::vector<Tensor>& inputs) {
  return is_recording && std::any_of(inputs.begin(), inputs.end(), needs_gradient);
}

Tensor record(Tensor result, std::vector<Tensor> inputs, BackwardFunction backward) {
  TensorNode& node = *result.detail_node();
  node.serial = next_serial();
  node.inputs = std::move(inputs);
  node.backward = std::move(backward);
  return result;
}

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace detail

NoGrad::NoGrad() : was_recording_(std::exchange(detail::is_recording, false)) {}

NoGrad::~NoGrad() { detail::is_recording = was_recording_; }

}  // namespace relent
