#pragma once

#include <span>

#include "relent/types.hpp"

namespace relent::detail::inline convolution {

/// A packet is 64 bytes of adjacent elements: a whole number of vectors on any instruction set.
template <class T>
inline constexpr Index packet_size = 64 / sizeof(T);

template <class T>
struct WeightedTerm {
  Index start;
  T weight;
};

/// For each j, the packet at to + to_offsets[j] gains the sum over the terms of weight * (the
/// packet at from + start + from_offsets[j]).
template <class T>
struct WeightedSums {
  std::span<const WeightedTerm<T>> terms;
  const T* from;
  std::span<const Index> from_offsets;
  T* to;
  std::span<const Index> to_offsets;
};

void add_weighted_sums(const WeightedSums<float>& sums);
void add_weighted_sums(const WeightedSums<double>& sums);

}  // namespace relent::detail::inline convolution
