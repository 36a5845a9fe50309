#pragma once

#include <vector>

#include "core/compensated_sum.hpp"
#include "tensor/pieces.hpp"

namespace relent::detail::inline tensor {

inline double total_of(const std::vector<double>& sums) {
  CompensatedSum total;
  for (const double sum : sums) {
    total.add(sum);
  }
  return total.value();
}

/// The sum of `body(start, count)` over the pieces of [0, n), in an order that threads cannot
/// change.
template <class Body>
double sum_over_pieces(Index n, const Body& body) {
  if (n <= piece_size) {
    return body(0, n);
  }
  std::vector<double> sums(count_pieces(n));
  for_pieces_in_parallel(
      n, [&](Index start, Index count) { sums[start / piece_size] = body(start, count); });
  return total_of(sums);
}

}  // namespace relent::detail::inline tensor
