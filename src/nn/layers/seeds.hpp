#pragma once

#include <cstdint>

#include "random/philox.hpp"
#include "relent/tensor.hpp"

namespace relent::detail::inline layers {

/// The context for a module's initial values. It starts at a position that no user's Context(seed)
/// reaches, or the first noise drawn with the same seed would repeat the weights.
inline Context initial_context(std::uint64_t seed) { return Context(seed, std::uint64_t{1} << 63); }

/// The seed of a module's submodule number `position`, hashed from the parent's seed.
inline std::uint64_t seed_of_child(std::uint64_t parent_seed, std::uint64_t position) {
  constexpr std::uint64_t modules_id = 0x6d6f64756c6573;
  return philox(parent_seed, modules_id, position)[0];
}

}  // namespace relent::detail::inline layers
