#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "relent/types.hpp"

namespace relent::detail::inline math {

/// The most points that a built-in distribution is given in one call. A few arrays of this length
/// stay in the first-level cache.
inline constexpr Index batch_size = 512;

/// Spare elements after a batch, which also keep neighbouring arrays from sharing cache sets.
inline constexpr Index batch_padding = 8;

/// An uninitialised array on the stack, with a double for each point of a batch.
class Batch {
 public:
  Batch() {}  ///< Leaves the values uninitialised; `= default` would zero `Batch{}`.
  operator double*() { return values_.data(); }
  operator const double*() const { return values_.data(); }
  std::span<double> first(Index n) { return {values_.data(), static_cast<std::size_t>(n)}; }

 private:
  alignas(64) std::array<double, batch_size + batch_padding> values_;
};

/// Calls `body(start, n)` for consecutive pieces of [0, total), each at most `piece` long.
template <class Body>
void for_each_piece(Index total, Index piece, Body&& body) {
  for (Index start = 0; start < total; start += piece) {
    body(start, std::min(piece, total - start));
  }
}

}  // namespace relent::detail::inline math
