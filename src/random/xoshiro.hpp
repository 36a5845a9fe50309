#pragma once

#include <cstdint>
#include <span>

#include "random/philox.hpp"

// Random numbers in bulk, from xoshiro256++: Blackman and Vigna (2021), "Scrambled linear
// pseudorandom number generators". It takes a quarter of Philox's operations for a word.
//
// Each request seeds eight generators afresh from a group of Philox counters, so its numbers depend
// on the counter alone. The generators take turns, which fixes the order for any width of vector.
namespace relent::detail::inline random {

inline constexpr Index xoshiro_generators = words_per_group / 4;  ///< 4 state words each.

/// Fills `out` with random bits from 8 interleaved xoshiro256++ generators. Generator j's state is
/// the words j, j + 8, j + 16 and j + 24 of `seeds`.
void random_words(const PhiloxGroup& seeds, std::span<std::uint64_t> out);
/// Fills `out` with uniforms (k + 1/2) / 2^52, where k is the top 52 bits of a random word.
void random_uniforms(const PhiloxGroup& seeds, std::span<double> out);

}  // namespace relent::detail::inline random
