#pragma once

#include <cstdint>
#include <string>

namespace relent::test {

/// The specs of two distributions on one space.
struct RandomPair {
  std::string p;
  std::string q;
};

/// Families, nested mixtures, joints and copulas, with parameters over many orders of magnitude.
/// Some pairs are unrelated, and some differ by a small change of their parameters.
///
/// With `moved`, both sides of the same pair get a common shift and scale where their families
/// allow it. The shift and scale round no parameter, so they change no divergence.
RandomPair random_pair(std::uint64_t seed, bool moved = false);

}  // namespace relent::test
