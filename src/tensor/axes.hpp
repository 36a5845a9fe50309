#pragma once

#include <string_view>

#include "relent/operations.hpp"

// Checks of the axes that an operation is given. Error messages start with its name, `owner`.
namespace relent::detail::inline tensor {

/// Turns a possibly negative axis into an index, for `shape` with `added` more axes.
Index resolve_axis(std::string_view owner, const Shape& shape, Index axis, Index added = 0);

/// The shapes in a reduction, such as a sum, of a tensor over `axes`.
struct ReductionShape {
  ReductionShape(std::string_view owner, const Shape& shape, const Axes& axes, bool keepdims);

  Shape keepdims_shape;  ///< The input's shape, with a length of 1 for each reduced axis.
  Shape result;          ///< The output's shape, which lacks the reduced axes unless `keepdims`.
  Index count = 1;       ///< The number of input elements that each result reduces.
};

}  // namespace relent::detail::inline tensor
