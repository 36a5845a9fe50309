#pragma once

#include <algorithm>
#include <vector>

#include "core/compensated_sum.hpp"
#include "core/divide_up.hpp"
#include "core/parallel.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline tensor {

/// The elements in a chunk, the unit of parallel work. Each chunk has its own partial sum and
/// random stream, so results depend on this number, and not on the number of threads.
inline constexpr Index grain_size = 16384;

/// Calls `body(start, count)` for each chunk of [0, n), on several threads if there are enough.
template <class Body>
void parallel_for_chunks(Index n, const Body& body, Index chunk = grain_size) {
  constexpr Index min_parallel_chunks = 4;
  const Index chunks = divide_up(n, chunk);
  const auto run = [&](Index i) { body(i * chunk, std::min(chunk, n - i * chunk)); };
  if (chunks < min_parallel_chunks) {
    for (Index i = 0; i < chunks; ++i) {
      run(i);
    }
  } else {
    parallel_for(chunks, thread_count(std::nullopt), run);
  }
}

inline double sum_of_chunk_sums(const std::vector<double>& sums) {
  CompensatedSum total;
  for (const double sum : sums) {
    total.add(sum);
  }
  return total.value();
}

/// The sum of `body(start, count)` over the chunks of [0, n), in a fixed order.
template <class Body>
double sum_over_chunks(Index n, const Body& body) {
  if (n <= grain_size) {
    return body(0, n);
  }
  std::vector<double> sums(divide_up(n, grain_size));
  parallel_for_chunks(
      n, [&](Index start, Index count) { sums[start / grain_size] = body(start, count); });
  return sum_of_chunk_sums(sums);
}

}  // namespace relent::detail::inline tensor
