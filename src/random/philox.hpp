#pragma once

#include <array>
#include <cstdint>

#include "relent/types.hpp"

// Philox4x32-10: Salmon, Moraes, Dror and Shaw (2011), "Parallel random numbers: as easy as 1, 2,
// 3". A 64-bit word holds two of the paper's 32-bit words, the earlier one in its low half.
namespace relent::detail {

/// The output for one counter, whose first half is `position` and second half `id`.
std::array<std::uint64_t, 2> philox(std::uint64_t key, std::uint64_t id, std::uint64_t position);

/// Streams are made a group of consecutive counters at a time: the first word of each, then the
/// second of each. The order is thus the same for any width of vector.
inline constexpr Index counters_per_group = 32;
inline constexpr Index group_size = 2 * counters_per_group;

/// Each writes `groups` groups, starting with the counter `position`.
void philox_words(std::uint64_t key, std::uint64_t id, std::uint64_t position, Index groups,
                  std::uint64_t* out);
/// A word's top 52 bits k give the uniform (k + 1/2) / 2^52.
void philox_uniforms(std::uint64_t key, std::uint64_t id, std::uint64_t position, Index groups,
                     double* out);

}  // namespace relent::detail
