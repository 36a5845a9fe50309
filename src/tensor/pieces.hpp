#pragma once

#include <algorithm>

#include "core/parallel.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline tensor {

/// The elements that are worked on together. Sums are taken and random streams are opened a piece
/// at a time, so this is part of what a result's bits mean, and the number of threads is not.
inline constexpr Index piece_size = 16384;

constexpr Index count_pieces(Index n, Index piece = piece_size) { return (n + piece - 1) / piece; }

/// Calls `body(start, count)` for each piece of [0, n), on several threads if there are enough.
template <class Body>
void for_pieces_in_parallel(Index n, const Body& body, Index piece = piece_size) {
  constexpr Index fewest_to_share = 4;
  const Index pieces = count_pieces(n, piece);
  const auto run = [&](Index i) { body(i * piece, std::min(piece, n - i * piece)); };
  if (pieces < fewest_to_share) {
    for (Index i = 0; i < pieces; ++i) {
      run(i);
    }
  } else {
    parallel_for(pieces, thread_count(std::nullopt), run);
  }
}

}  // namespace relent::detail::inline tensor
