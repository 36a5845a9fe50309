#pragma once

#include <algorithm>

#include "relent/types.hpp"

// For putting floats through a kernel of doubles.
namespace relent::detail::inline math {

/// Converts `n` floats to doubles, and returns `to`.
inline const double* widen(Index n, const float* from, double* to) {
  std::copy_n(from, n, to);
  return to;
}

inline void narrow(Index n, const double* from, float* to) {
  std::transform(from, from + n, to, [](double x) { return static_cast<float>(x); });
}

}  // namespace relent::detail::inline math
