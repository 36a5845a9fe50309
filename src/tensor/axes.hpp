#pragma once

#include <string_view>

#include "relent/operations.hpp"

// Checks of the axes that an operation is given. Error messages start with its name, `owner`.
namespace relent::detail::inline tensor {

/// Turns a possibly negative axis into an index, for `shape` with `added` more axes.
Index resolve_axis(std::string_view owner, const Shape& shape, Index axis, Index added = 0);

struct ReductionShape {
  ReductionShape(std::string_view owner, const Shape& shape, const Axes& axes, bool keepdims);

  /// The input's shape, with a length of 1 for each reduced axis.
  Shape keepdims_shape;
  Shape result;
  /// The number of input elements that each result reduces.
  Index count = 1;
};

}  // namespace relent::detail::inline tensor
