#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "relent/autodiff.hpp"

// What the library's own operations are made with. One allocates its result, fills it, and then, if
// `is_recorded`, says how to go back:
//
//   Tensor out = uninitialised(x.shape(), x.dtype());
//   with_dtype(x.dtype(), [&]<class T>(T) { kernel(x.size(), elements<T>(x), writable<T>(out)); });
//   return is_recorded({x}) ? record(std::move(out), {x}, backward) : out;
namespace relent::detail {

struct TensorNode {
  TensorNode() = default;
  TensorNode(const TensorNode&) = delete;
  TensorNode& operator=(const TensorNode&) = delete;
  /// Frees the graph behind it with a loop.
  ~TensorNode();

  Shape shape;
  Index size = 0;
  DType dtype = DType::float32;
  /// The first element.
  std::shared_ptr<void> storage;

  /// 0 for a constant. Otherwise it is above that of every input, and the values of one Parameter
  /// share theirs.
  std::uint64_t serial = 0;
  /// Both are empty for a constant and for a Parameter's value.
  std::vector<Tensor> inputs;
  BackwardFunction backward;
};

/// The number of elements. Refuses a negative length, and a shape past the limit.
Index size_of(const Shape& shape);
/// "(3, 4)"
std::string format_shape(const Shape& shape);

constexpr DType wider(DType a, DType b) { return a == DType::float64 ? a : b; }

/// Calls `body` with a float or a double, whose type is all that matters.
template <class Body>
decltype(auto) with_dtype(DType dtype, Body&& body) {
  return dtype == DType::float32 ? body(float{}) : body(double{});
}

Tensor uninitialised(Shape shape, DType dtype);
/// A constant that shares the elements of `tensor` from `offset` on.
Tensor view_of(const Tensor& tensor, Shape shape, Index offset = 0);

template <class T>
const T* elements(const Tensor& tensor) {
  return static_cast<const T*>(tensor.detail_node()->storage.get());
}
/// For a tensor that nobody else has seen yet.
template <class T>
T* writable(const Tensor& tensor) {
  return static_cast<T*>(tensor.detail_node()->storage.get());
}

/// Whether an operation on these must be recorded. Undefined tensors are ignored.
bool is_recorded(std::initializer_list<std::reference_wrapper<const Tensor>> inputs);
bool is_recorded(const std::vector<Tensor>& inputs);

/// Makes a fresh `result` remember its inputs, which may be undefined. `backward` runs under
/// NoGrad. It may skip inputs that do not require a gradient, and may return either dtype. If it
/// needs the result it must hold `result.detach()`, or the node would own itself.
Tensor record(Tensor result, std::vector<Tensor> inputs, BackwardFunction backward);

std::uint64_t next_serial();

}  // namespace relent::detail
