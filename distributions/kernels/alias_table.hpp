#pragma once

#include <span>
#include <vector>

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent::detail::inline kernels {

/// Draws whole numbers from one uniform each, by Walker's alias method as Vose (1991) builds it.
class AliasTable {
 public:
  AliasTable() = default;
  /// The masses of first, first + 1, ..., which sum to 1.
  AliasTable(std::span<const double> masses, double first);

  void draw(RandomStream& stream, std::span<double> out) const;

 private:
  double first_ = 0;
  /// The whole part is a cell's alias, counted from `first_`. The fraction is the share of the cell
  /// that is its own, which keeps as many digits as a uniform has left after choosing the cell.
  std::vector<double> cells_;
};

}  // namespace relent::detail::inline kernels
