#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "relent/autodiff.hpp"
#include "tensor/storage.hpp"

// The autodiff graph. An operation allocates its result, fills it, and records a backward function:
//
//   Tensor out = uninitialised_like(x);
//   with_dtype(x.dtype(), [&]<class T>(T) { kernel(x.size(), elements<T>(x), writable<T>(out)); });
//   return record(std::move(out), {x}, backward);
namespace relent::detail::inline tensor {

using Inputs = std::span<const Tensor>;  ///< The operands of a recorded operation.
using InputList = std::initializer_list<std::reference_wrapper<const Tensor>>;

/// An operation's vector-Jacobian product. Unlike a std::function, it costs no malloc.
class BackwardFn {
 public:
  virtual ~BackwardFn() = default;
  /// Appends the gradient of each input to `grads`, given that of the result.
  virtual void run(const Tensor& upstream, Inputs inputs, PooledVector<Tensor>& grads) const = 0;

  // NOLINTNEXTLINE(misc-new-delete-overloads): its counterpart is the one that is told the size.
  static void* operator new(std::size_t bytes) { return allocate_block(bytes); }
  static void operator delete(void* block, std::size_t bytes) { free_block(block, bytes); }
};

/// A tensor's data and its edges in the graph. Freed nodes are pooled, and keep their capacity.
struct TensorNode : TensorHead {
  Storage* storage = nullptr;     ///< The reference-counted memory, which views share.
  void* first_element = nullptr;  ///< Within `storage`, where a view may start anywhere.
  /// The operands. Empty for a leaf: a constant or a Parameter's value.
  std::vector<Tensor> inputs;
  std::unique_ptr<const BackwardFn> grad_fn;  ///< Computes the inputs' gradients. Null for a leaf.
  /// Links unreferenced nodes, in the pool or while they wait to be freed.
  TensorNode* next = nullptr;
};

inline TensorNode& node_of(const Tensor& tensor) {
  return static_cast<TensorNode&>(tensor.detail_head());
}

/// Whether no other Tensor refers to this tensor's node.
inline bool is_sole_owner(const Tensor& tensor) {
  return node_of(tensor).ref_count.load(std::memory_order_acquire) == 1;
}

/// The number of elements. Refuses a negative length, and a shape past the limit.
Index size_of(const Shape& shape);
/// Whether the shapes are equal. Faster than `==`, which calls memcmp for a few lengths.
inline bool is_same_shape(const Shape& a, const Shape& b) {
  return std::ranges::equal(a, b, [](Index x, Index y) { return x == y; });
}
/// Formats a shape as "(3, 4)".
std::string format_shape(const Shape& shape);

constexpr DType wider(DType a, DType b) { return a == DType::float64 ? a : b; }

/// Dispatches on the dtype: calls `body` with a float or a double, whose type is all that matters.
template <class Body>
decltype(auto) with_dtype(DType dtype, Body&& body) {
  return dtype == DType::float32 ? body(float{}) : body(double{});
}

Tensor uninitialised(const Shape& shape, DType dtype);
Tensor uninitialised_like(const Tensor& tensor);
/// A detached tensor that shares the elements of `tensor` from `offset` on.
Tensor view_of(const Tensor& tensor, const Shape& shape, Index offset = 0);
/// A tensor over memory that the caller keeps, unchanged, for as long as the tensor is in use.
Tensor borrow(const void* first_element, const Shape& shape, DType dtype);

template <class T>
const T* elements(const Tensor& tensor) {
  return static_cast<const T*>(node_of(tensor).first_element);
}
/// The tensor's elements, for writing. Only the operation that is creating it may do so.
template <class T>
T* writable(const Tensor& tensor) {
  return static_cast<T*>(node_of(tensor).first_element);
}

/// Whether an input requires a gradient and no NoGrad is active. Undefined tensors are ignored.
bool should_record(InputList inputs);
bool should_record(const std::vector<Tensor>& inputs);

/// A BackwardFn that calls `backward(upstream)` or `backward(upstream, inputs)`.
template <class Backward>
class LambdaBackwardFn final : public BackwardFn {
 public:
  explicit LambdaBackwardFn(Backward&& backward) : backward_(std::move(backward)) {}

  void run(const Tensor& upstream, Inputs inputs, PooledVector<Tensor>& grads) const override {
    for (Tensor& grad : gradients(upstream, inputs)) {
      grads.push_back(std::move(grad));
    }
  }

 private:
  [[nodiscard]] auto gradients(const Tensor& upstream, [[maybe_unused]] Inputs inputs) const {
    if constexpr (std::is_invocable_v<Backward, Tensor, Inputs>) {
      return backward_(upstream, inputs);
    } else {
      return backward_(upstream);
    }
  }

  Backward backward_;
};

/// Makes `node` the result of an operation on `inputs`, with the next sequence number.
void set_grad_fn(TensorNode& node, InputList inputs, std::unique_ptr<const BackwardFn> grad_fn);
void set_grad_fn(TensorNode& node, std::vector<Tensor> inputs,
                 std::unique_ptr<const BackwardFn> grad_fn);

/// Adds a new `result` to the graph, if `should_record`. Inputs may be undefined.
/// `backward(upstream)` or `backward(upstream, inputs)` runs under NoGrad, and returns an array or
/// a vector of the inputs' gradients, in either dtype. It may skip inputs that do not require one.
/// If it needs the result it must capture `result.detach()`, or the node would own itself.
template <class Backward, class List = InputList>
Tensor record(Tensor result, List inputs, Backward backward) {
  if (should_record(inputs)) {
    set_grad_fn(node_of(result), std::move(inputs),
                std::make_unique<LambdaBackwardFn<Backward>>(std::move(backward)));
  }
  return result;
}

/// Adds `result` to the graph as a function of x. `gradient(upstream)` returns the gradient of x.
template <class Gradient>
Tensor with_gradient(Tensor result, const Tensor& x, Gradient gradient) {
  return record(std::move(result), {x}, [gradient = std::move(gradient)](const Tensor& upstream) {
    return std::array<Tensor, 1>{gradient(upstream)};
  });
}

std::uint64_t next_sequence_nr();  ///< Counts up over all threads, to order nodes by creation.

}  // namespace relent::detail::inline tensor
