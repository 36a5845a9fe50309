#pragma once

#include <cstdint>
#include <span>

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline random {

/// Sobol's sequence under one random nested (Owen) scramble. Each point is uniform on the cube, and
/// 2^m points that start at a multiple of 2^m put one in each of 2^m equal strata of a coordinate.
class ScrambledSobol {
 public:
  /// How many coordinates have direction numbers. Later ones are independent uniform draws.
  static constexpr Index dimensions = 3667;

  /// Seeds the scramble with one 64-bit word from the stream.
  explicit ScrambledSobol(RandomStream& stream) : seed_(stream()) {}

  /// Writes one coordinate of the points numbered `first`, `first` + 1, ..., all below 2^52. Each
  /// value u is strictly between 0 and 1, and 1 - u is exact.
  void fill(Index coordinate, Index first, std::span<double> out) const;

 private:
  std::uint64_t seed_;
};

}  // namespace relent::detail::inline random
