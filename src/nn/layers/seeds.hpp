#pragma once

#include <cstdint>

#include "random/philox.hpp"
#include "relent/autodiff.hpp"
#include "relent/operations.hpp"

namespace relent::detail::inline layers {

/// The context for a module's initial values. It starts at a position that no user's Context(seed)
/// reaches, or the first noise drawn with the same seed would repeat the weights.
inline Context initial_context(std::uint64_t seed) { return Context(seed, std::uint64_t{1} << 63); }

/// The seed of a module's submodule number `position`, hashed from the parent's seed.
inline std::uint64_t seed_of_child(std::uint64_t parent_seed, std::uint64_t position) {
  constexpr std::uint64_t modules_id = 0x6d6f64756c6573;
  return philox(parent_seed, modules_id, position)[0];
}

/// Initial values that are uniform within `bound` of 0.
inline void fill_uniform(Parameter& parameter, double bound, Context& context) {
  const Tensor& old = parameter.value();
  parameter.set(2 * bound * (rand(old.shape(), context, old.dtype()) - 0.5));
}

}  // namespace relent::detail::inline layers
