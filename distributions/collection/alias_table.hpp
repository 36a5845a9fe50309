#pragma once

#include <span>
#include <vector>

#include "relent/random.hpp"
#include "relent/types.hpp"

namespace relent::detail {

/// Draws whole numbers from one uniform each, by Walker's alias method as Vose (1991) builds it.
class AliasTable {
 public:
  AliasTable() = default;
  /// The masses of first, first + 1, ..., which sum to 1.
  AliasTable(std::span<const double> masses, double first);

  void draw(RandomStream& stream, std::span<double> out) const;

 private:
  double first_ = 0;
  /// A uniform draw times the number of cells gives its cell's alias from here on.
  std::vector<double> thresholds_;
  /// Counted from `first_`.
  std::vector<double> aliases_;
};

}  // namespace relent::detail
