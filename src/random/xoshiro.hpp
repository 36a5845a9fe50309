#pragma once

#include <cstdint>
#include <span>

#include "random/philox.hpp"
#include "relent/random.hpp"

// Random numbers in bulk, from xoshiro256++: Blackman and Vigna (2021), "Scrambled linear
// pseudorandom number generators". It takes a quarter of Philox's operations for a word.
//
// Each request seeds eight generators afresh from a group of Philox counters, so its numbers depend
// on the counter alone. The generators take turns, which fixes the order for any width of vector.
namespace relent::detail::inline random {

inline constexpr Index xoshiro_generators = words_per_group / 4;  ///< 4 state words each.

/// Fills `out` with random bits from 8 interleaved xoshiro256++ generators. Generator j's state is
/// the words j, j + 8, j + 16 and j + 24 of `philox_group(key, id, position)`.
void random_words(std::uint64_t key, std::uint64_t id, std::uint64_t position,
                  std::span<std::uint64_t> out);
/// Fills `out` with uniforms (k + 1/2) / 2^52, where k is the top 52 bits of a random word.
void random_uniforms(std::uint64_t key, std::uint64_t id, std::uint64_t position,
                     std::span<double> out);

/// Fills `out` with random bits in bulk, taking only two words from `stream` as the key and id.
inline void random_words(RandomStream& stream, std::span<std::uint64_t> out) {
  const std::uint64_t key = stream();
  random_words(key, stream(), 0, out);
}

}  // namespace relent::detail::inline random
