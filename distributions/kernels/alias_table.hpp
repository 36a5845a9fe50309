#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// Draws from a finite list by Walker's alias method, as Vose (1991) builds it.
class AliasTable {
 public:
  AliasTable() = default;
  /// `masses` are the probabilities of the `values`, and sum to 1.
  AliasTable(std::span<const double> masses, std::span<const double> values);
  /// The same for the values first, first + 1, ...
  AliasTable(std::span<const double> masses, double first);

  /// Writes at most a batch of draws.
  void draw(RandomStream& stream, std::span<double> out) const;

 private:
  struct Cell {
    std::uint64_t threshold = 0;     ///< 2^64 times the probability of the cell's own value.
    std::array<double, 2> values{};  ///< Its own, and its alias.
  };
  std::vector<Cell> cells_;
};

}  // namespace relent::detail::inline kernels
