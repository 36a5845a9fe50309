#pragma once

#include <cstdint>
#include <span>

#include "relent/types.hpp"

namespace relent::detail::inline random {

/// Fills `out` with standard normal draws of 32 random bits each, so |z| is at most 6.6. `seed` and
/// `id` select a sequence, and `start`, a multiple of `batch_size`, a position in it. The sequence
/// is independent of every RandomStream, and needs no set-up.
void float_normals(std::uint64_t seed, std::uint64_t id, Index start, std::span<float> out);

/// The Box-Muller transform of `pairs` random words, a multiple of 16, into twice as many draws.
void float_normals_from_bits(Index pairs, const std::uint64_t* bits, float* out);

}  // namespace relent::detail::inline random
