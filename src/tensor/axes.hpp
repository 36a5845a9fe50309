#pragma once

#include <string_view>

#include "relent/operations.hpp"

// Checks of the axes that an operation is given. Each refusal starts with `owner`.
namespace relent::detail::inline tensor {

/// An axis of `shape`, or of it with `added` more axes, counted from the first.
Index resolve_axis(std::string_view owner, const Shape& shape, Index axis, Index added = 0);

/// The shapes of a reduction.
struct Reduction {
  Reduction(std::string_view owner, const Shape& shape, const Axes& axes, bool keepdims);

  /// With a length of 1 for each reduced axis.
  Shape kept;
  Shape result;
  /// How many elements go into each of the result's.
  Index count = 1;
};

}  // namespace relent::detail::inline tensor
