#include "tensor/axes.hpp"

#include <string>

#include "core/checks.hpp"
#include "tensor/node.hpp"

namespace relent::detail::inline tensor {

Index resolve_axis(std::string_view owner, const Shape& shape, Index axis, Index added) {
  const Index ndim = std::ssize(shape) + added;
  if (axis < -ndim || axis >= ndim) {
    refuse(std::string(owner) + ": axis " + std::to_string(axis) +
           " is out of range for the shape " + format_shape(shape));
  }
  return axis < 0 ? axis + ndim : axis;
}

ReductionShape::ReductionShape(std::string_view owner, const Shape& shape, const Axes& axes,
                               bool keepdims)
    : keepdims_shape(shape) {
  constexpr Index reduced = -1;
  if (axes.list()) {
    for (const Index axis : *axes.list()) {
      if (std::exchange(keepdims_shape[resolve_axis(owner, shape, axis)], reduced) == reduced) {
        refuse(std::string(owner) + ": axis " + std::to_string(axis) + " is given twice");
      }
    }
  }
  for (std::size_t k = 0; k < shape.size(); ++k) {
    const bool is_reduced = !axes.list() || keepdims_shape[k] == reduced;
    if (is_reduced) {
      keepdims_shape[k] = 1;
      count *= shape[k];
    }
    if (keepdims || !is_reduced) {
      result.push_back(keepdims_shape[k]);
    }
  }
}

}  // namespace relent::detail::inline tensor
