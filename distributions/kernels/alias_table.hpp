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
  /// `masses` are the probabilities of first, first + 1, ..., and sum to 1.
  AliasTable(std::span<const double> masses, double first);

  void draw(RandomStream& stream, std::span<double> out) const;

 private:
  double first_ = 0;  ///< The least outcome, which cell 0 stands for.
  /// One entry per outcome: its alias, counted from `first_`, plus as a fraction the probability of
  /// keeping the outcome, with as many digits as a uniform has left after choosing the cell.
  std::vector<double> cells_;
};

}  // namespace relent::detail::inline kernels
