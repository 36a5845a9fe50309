#pragma once

#include <cstdint>
#include <span>

#include "relent/types.hpp"

namespace relent::detail::inline random {

/// Standard normal draws of 32 random bits each, which reach 6.6. They are those from `start` on,
/// a multiple of `batch_size`, in the sequence that `seed` and `id` name. It is independent of
/// every RandomStream, and costs nothing to open.
void float_normals(std::uint64_t seed, std::uint64_t id, Index start, std::span<float> out);

/// Turns `pairs` random words, a multiple of 16, into twice as many such draws.
void float_normals_from_bits(Index pairs, const std::uint64_t* bits, float* out);

}  // namespace relent::detail::inline random
