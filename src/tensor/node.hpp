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

// What the library's own operations are made with. One allocates its result, fills it, and then, if
// `is_recorded`, says how to go back:
//
//   Tensor out = uninitialised_like(x);
//   with_dtype(x.dtype(), [&]<class T>(T) { kernel(x.size(), elements<T>(x), writable<T>(out)); });
//   return is_recorded({x}) ? record(std::move(out), {x}, backward) : out;
namespace relent::detail::inline tensor {

using Inputs = std::span<const Tensor>;
using InputList = std::initializer_list<std::reference_wrapper<const Tensor>>;

/// An operation's way back. Unlike a std::function, making and calling one costs no malloc.
class BackwardFn {
 public:
  virtual ~BackwardFn() = default;
  /// Appends the gradient in each input.
  virtual void run(const Tensor& upstream, Inputs inputs, ReusedVector<Tensor>& parts) const = 0;

  // NOLINTNEXTLINE(misc-new-delete-overloads): its counterpart is the one that is told the size.
  static void* operator new(std::size_t bytes) { return take_block(bytes); }
  static void operator delete(void* block, std::size_t bytes) { give_back_block(block, bytes); }
};

/// A node that is freed is kept for reuse, and so is the room in its vectors.
struct TensorNode : TensorHead {
  Storage* storage = nullptr;
  void* first_element = nullptr;
  /// Both are empty for a constant and for a Parameter's value.
  std::vector<Tensor> inputs;
  std::unique_ptr<const BackwardFn> way_back;
  /// In a list of nodes that nobody holds.
  TensorNode* next = nullptr;
};

inline TensorNode& node_of(const Tensor& tensor) {
  return static_cast<TensorNode&>(tensor.detail_head());
}

inline bool is_sole_holder(const Tensor& tensor) {
  return node_of(tensor).holders.load(std::memory_order_acquire) == 1;
}

/// The number of elements. Refuses a negative length, and a shape past the limit.
Index size_of(const Shape& shape);
/// As `==`, whose call of memcmp costs more than the comparison of so few lengths.
inline bool is_same_shape(const Shape& a, const Shape& b) {
  return std::ranges::equal(a, b, [](Index x, Index y) { return x == y; });
}
/// "(3, 4)"
std::string format_shape(const Shape& shape);

constexpr DType wider(DType a, DType b) { return a == DType::float64 ? a : b; }

/// Calls `body` with a float or a double, whose type is all that matters.
template <class Body>
decltype(auto) with_dtype(DType dtype, Body&& body) {
  return dtype == DType::float32 ? body(float{}) : body(double{});
}

Tensor uninitialised(const Shape& shape, DType dtype);
Tensor uninitialised_like(const Tensor& tensor);
/// A constant that shares the elements of `tensor` from `offset` on.
Tensor view_of(const Tensor& tensor, const Shape& shape, Index offset = 0);

template <class T>
const T* elements(const Tensor& tensor) {
  return static_cast<const T*>(node_of(tensor).first_element);
}
/// For a tensor that nobody else has seen yet.
template <class T>
T* writable(const Tensor& tensor) {
  return static_cast<T*>(node_of(tensor).first_element);
}

/// Whether an operation on these must be recorded. Undefined tensors are ignored.
bool is_recorded(InputList inputs);
bool is_recorded(const std::vector<Tensor>& inputs);

template <class Backward>
class WayBackOf final : public BackwardFn {
 public:
  explicit WayBackOf(Backward&& backward) : backward_(std::move(backward)) {}

  void run(const Tensor& upstream, Inputs inputs, ReusedVector<Tensor>& parts) const override {
    for (Tensor& part : gradients(upstream, inputs)) {
      parts.push_back(std::move(part));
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

void attach(TensorNode& node, InputList inputs, std::unique_ptr<const BackwardFn> way_back);
void attach(TensorNode& node, std::vector<Tensor> inputs,
            std::unique_ptr<const BackwardFn> way_back);

/// Makes a fresh `result` remember its inputs, which may be undefined. `backward(upstream)` or
/// `backward(upstream, inputs)` runs under NoGrad, and returns an array or a vector of their
/// gradients. It may skip inputs that do not require one, and may return either dtype. If it needs
/// the result it must hold `result.detach()`, or the node would own itself.
template <class Backward, class List = InputList>
Tensor record(Tensor result, List inputs, Backward backward) {
  attach(node_of(result), std::move(inputs),
         std::make_unique<WayBackOf<Backward>>(std::move(backward)));
  return result;
}

std::uint64_t next_serial();

}  // namespace relent::detail::inline tensor
