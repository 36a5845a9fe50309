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
  /// Coordinates from here on have no direction numbers, and are independent uniform draws.
  static constexpr Index dimensions = 3667;

  /// Takes one word from the stream.
  explicit ScrambledSobol(RandomStream& stream) : seed_(stream()) {}

  /// One coordinate of the points from `first` on, which must stay below 2^52. Each number u is
  /// strictly between 0 and 1, and 1 - u is exact.
  void fill(Index coordinate, Index first, std::span<double> out) const;

 private:
  std::uint64_t seed_;
};

}  // namespace relent::detail::inline random
