#pragma once

#include <array>
#include <cstdint>

#include "relent/types.hpp"

// Philox4x32-10: Salmon, Moraes, Dror and Shaw (2011), "Parallel random numbers: as easy as 1, 2,
// 3". A 64-bit word holds two of the paper's 32-bit words, the earlier one in its low half.
namespace relent::detail::inline random {

/// Returns Philox4x32-10's 128 random bits for `key` and the counter (`position`, `id`).
std::array<std::uint64_t, 2> philox(std::uint64_t key, std::uint64_t id, std::uint64_t position);

inline constexpr Index counters_per_group = 16;  ///< Counters in one `philox_group` call.
inline constexpr Index words_per_group = 2 * counters_per_group;  ///< Length of a PhiloxGroup.
using PhiloxGroup = std::array<std::uint64_t, words_per_group>;

/// Returns the `philox` outputs of 16 consecutive counters from `position` on: the first word of
/// each, then the second of each.
PhiloxGroup philox_group(std::uint64_t key, std::uint64_t id, std::uint64_t position);

}  // namespace relent::detail::inline random
