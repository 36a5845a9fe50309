#pragma once

#include <array>
#include <utility>

#include "tensor/node.hpp"

namespace relent::detail::inline tensor {

/// `result`, recorded if need be as a function of x alone, whose gradient is `gradient(upstream)`.
template <class Gradient>
Tensor with_gradient(Tensor result, const Tensor& x, Gradient gradient) {
  if (!is_recorded({x})) {
    return result;
  }
  return record(std::move(result), {x}, [gradient = std::move(gradient)](const Tensor& upstream) {
    return std::array<Tensor, 1>{gradient(upstream)};
  });
}

}  // namespace relent::detail::inline tensor
