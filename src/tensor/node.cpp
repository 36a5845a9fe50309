#include "tensor/node.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/checks.hpp"
#include "tensor/per_thread.hpp"

namespace relent {
namespace detail::inline tensor {
namespace {

thread_local bool is_recording = true;

/// One thread's unused nodes.
class NodePool {
 public:
  NodePool() = default;
  NodePool(const NodePool&) = delete;
  NodePool& operator=(const NodePool&) = delete;
  ~NodePool() {
    while (top_ != nullptr) {
      delete std::exchange(top_, top_->next);
    }
  }

  static TensorNode& take() {
    NodePool* own = PerThread<NodePool>::get();
    if (own == nullptr || own->top_ == nullptr) {
      return *new TensorNode;
    }
    --own->count_;
    TensorNode& node = *std::exchange(own->top_, own->top_->next);
    node.ref_count.store(1, std::memory_order_relaxed);
    node.sequence_nr = 0;
    return node;
  }

  /// For a node with no inputs and no storage.
  static void give_back(TensorNode& node) {
    constexpr Index most_nodes = 16384;
    NodePool* own = PerThread<NodePool>::get();
    if (own == nullptr || own->count_ == most_nodes) {
      delete &node;
      return;
    }
    ++own->count_;
    node.next = std::exchange(own->top_, &node);
  }

 private:
  TensorNode* top_ = nullptr;
  Index count_ = 0;
};

/// Frees a recorded node and the graph behind it. Recursion would overflow the stack on a deep
/// graph.
[[gnu::noinline]] void free_graph(TensorNode& last) {
  thread_local TensorNode* pending = nullptr;
  thread_local bool is_freeing = false;
  last.next = std::exchange(pending, &last);
  if (std::exchange(is_freeing, true)) {
    return;
  }
  while (pending != nullptr) {
    TensorNode& node = *std::exchange(pending, pending->next);
    node.grad_fn.reset();
    node.inputs.clear();
    if (constexpr std::size_t most_kept = 8; node.inputs.capacity() > most_kept) {
      node.inputs.shrink_to_fit();
    }
    NodePool::give_back(node);
  }
  is_freeing = false;
}

bool needs_gradient(const Tensor& input) { return input.defined() && input.requires_grad(); }

[[gnu::always_inline]] inline Tensor without_storage(const Shape& shape, Index size, DType dtype) {
  TensorNode& node = NodePool::take();
  Tensor tensor(node);
  // For so few lengths, this is faster than the memmove of an assignment.
  node.shape.clear();
  for (const Index length : shape) {
    node.shape.push_back(length);
  }
  node.size = size;
  node.dtype = dtype;
  return tensor;
}

inline Index bytes_of(DType dtype) {
  if (dtype != DType::float32 && dtype != DType::float64) {
    refuse_value("tensor", "dtype", "float32 or float64", static_cast<int>(dtype));
  }
  return dtype == DType::float32 ? 4 : 8;
}

inline Tensor with_storage(const Shape& shape, Index size, DType dtype) {
  Tensor tensor = without_storage(shape, size, dtype);
  TensorNode& node = node_of(tensor);
  node.storage = Storage::make(size * bytes_of(dtype));
  node.first_element = node.storage->elements();
  return tensor;
}

}  // namespace

void release(TensorHead& head) noexcept {
  if (!drop_reference(head.ref_count)) {
    return;
  }
  auto& node = static_cast<TensorNode&>(head);
  if (node.storage != nullptr) {
    std::exchange(node.storage, nullptr)->release();
  }
  if (node.grad_fn) {
    free_graph(node);
  } else {
    NodePool::give_back(node);
  }
}

Index size_of(const Shape& shape) {
  Index size = 1;
  for (const Index length : shape) {
    if (length < 0) {
      refuse("the lengths of a shape cannot be negative, but it is " + format_shape(shape));
    }
    // An empty axis counts as 1 here, so that no stride can overflow either.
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

Tensor uninitialised(const Shape& shape, DType dtype) {
  return with_storage(shape, size_of(shape), dtype);
}

Tensor uninitialised_like(const Tensor& tensor) {
  return with_storage(tensor.shape(), tensor.size(), tensor.dtype());
}

Tensor view_of(const Tensor& tensor, const Shape& shape, Index offset) {
  const TensorNode& source = node_of(tensor);
  Tensor view = without_storage(shape, size_of(shape), source.dtype);
  TensorNode& node = node_of(view);
  node.storage = source.storage->share();
  node.first_element = static_cast<char*>(source.first_element) + offset * bytes_of(source.dtype);
  return view;
}

Tensor borrow(const void* first_element, const Shape& shape, DType dtype) {
  // The storage is empty, and always shared, so that no operation reuses the elements in place.
  static Storage* const none = Storage::make(0);
  Tensor tensor = without_storage(shape, size_of(shape), dtype);
  node_of(tensor).storage = none->share();
  node_of(tensor).first_element = const_cast<void*>(first_element);
  return tensor;
}

bool should_record(InputList inputs) {
  return is_recording &&
         std::ranges::any_of(inputs, [](const Tensor& input) { return needs_gradient(input); });
}

bool should_record(const std::vector<Tensor>& inputs) {
  return is_recording && std::ranges::any_of(inputs, needs_gradient);
}

void set_grad_fn(TensorNode& node, InputList inputs, std::unique_ptr<const BackwardFn> grad_fn) {
  node.sequence_nr = next_sequence_nr();
  node.grad_fn = std::move(grad_fn);
  node.inputs.clear();
  for (const Tensor& input : inputs) {
    node.inputs.push_back(input);
  }
}

void set_grad_fn(TensorNode& node, std::vector<Tensor> inputs,
                 std::unique_ptr<const BackwardFn> grad_fn) {
  set_grad_fn(node, InputList{}, std::move(grad_fn));
  node.inputs = std::move(inputs);
}

std::uint64_t next_sequence_nr() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace detail::inline tensor

NoGrad::NoGrad() : was_recording_(std::exchange(detail::is_recording, false)) {}

NoGrad::~NoGrad() { detail::is_recording = was_recording_; }

}  // namespace relent
