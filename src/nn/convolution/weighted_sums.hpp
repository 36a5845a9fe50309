#pragma once

#include <span>

#include "relent/types.hpp"

namespace relent::detail::inline convolution {

/// A cell is this many neighbouring elements: a whole number of vectors on any instruction set.
template <class T>
inline constexpr Index cell_size = 64 / sizeof(T);

template <class T>
struct WeightedTerm {
  Index start;
  T weight;
};

/// For each j, the cell at to + to_cells[j] gains the sum over the terms of
/// weight * (the cell at from + start + from_cells[j]).
template <class T>
struct WeightedSums {
  std::span<const WeightedTerm<T>> terms;
  const T* from;
  std::span<const Index> from_cells;
  T* to;
  std::span<const Index> to_cells;
};

void add_weighted_sums(const WeightedSums<float>& sums);
void add_weighted_sums(const WeightedSums<double>& sums);

}  // namespace relent::detail::inline convolution
