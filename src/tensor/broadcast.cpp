#include "tensor/broadcast.hpp"

#include <string>
#include <utility>

#include "core/checks.hpp"
#include "relent/operations.hpp"
#include "tensor/node.hpp"
#include "tensor/reduce.hpp"

namespace relent {
namespace detail::inline tensor {

Shape broadcast_shape(std::string_view owner, const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape shape = a.size() < b.size() ? b : a;
  auto length = shape.end() - std::ssize(shorter);
  for (const Index other : shorter) {
    if (*length == 1) {
      *length = other;
    } else if (other != 1 && other != *length) {
      refuse(std::string(owner) + ": the shapes " + format_shape(a) + " and " + format_shape(b) +
             " cannot be broadcast together");
    }
    ++length;
  }
  return shape;
}

bool broadcasts_to(const Shape& shape, const Shape& wanted) {
  return shape.size() <= wanted.size() &&
         std::equal(shape.rbegin(), shape.rend(), wanted.rbegin(),
                    [](Index length, Index other) { return length == 1 || length == other; });
}

Strides broadcast_strides(const Shape& from, Index ndim) {
  Strides strides(ndim);
  Index stride = 1;
  for (Index k = std::ssize(from) - 1; k >= 0; --k) {
    strides[k + ndim - std::ssize(from)] = from[k] == 1 ? 0 : stride;
    stride *= from[k];
  }
  return strides;
}

Tensor sum_to(Tensor gradient, const Shape& shape) {
  return gradient.shape() == shape ? std::move(gradient)
                                   : reduce_to(ReduceOp::sum, gradient, shape, gradient.dtype());
}

}  // namespace detail::inline tensor

using namespace detail;

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  if (x.shape() == shape) {
    return x;
  }
  if (!broadcasts_to(x.shape(), shape)) {
    refuse("broadcast_to: the shape " + format_shape(x.shape()) + " cannot be broadcast to " +
           format_shape(shape));
  }
  Tensor out = size_of(shape) == x.size()
                   ? view_of(x, shape)
                   : contiguous_copy(shape, {x, broadcast_strides(x.shape(), std::ssize(shape))});
  return with_gradient(std::move(out), x, [x](const Tensor& g) { return sum_to(g, x.shape()); });
}

}  // namespace relent
