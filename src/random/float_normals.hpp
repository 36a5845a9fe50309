#pragma once

#include <cstdint>
#include <span>

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent::detail {

/// Standard normal draws of 32 random bits each, which reach 6.6.
void float_normals(RandomStream& stream, std::span<float> out);

/// Turns `pairs` random words, a multiple of 16, into twice as many such draws.
void float_normals_from_bits(Index pairs, const std::uint64_t* bits, float* out);

}  // namespace relent::detail
