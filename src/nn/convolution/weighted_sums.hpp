#pragma once

#include <span>

#include "relent/types.hpp"

namespace relent::detail::inline convolution {

/// The elements in a packet: 64 adjacent bytes, a whole number of SIMD vectors on any CPU.
template <class T>
inline constexpr Index packet_size = 64 / sizeof(T);

template <class T>
struct WeightedTerm {
  Index start;  ///< The offset of the term's source elements from WeightedSums::from.
  T weight;     ///< The factor that multiplies the source elements.
};

/// The operands of `add_weighted_sums`. For each j, the 64 bytes of elements at to + to_offsets[j]
/// gain the sum over terms of weight * (those at from + start + from_offsets[j]).
template <class T>
struct WeightedSums {
  std::span<const WeightedTerm<T>> terms;  ///< The same for every destination.
  const T* from;                           ///< The source array.
  std::span<const Index> from_offsets;     ///< For each destination, its offset in the source.
  T* to;                                   ///< The array that is added to.
  std::span<const Index> to_offsets;       ///< Each destination's offset in `to`.
};

void add_weighted_sums(const WeightedSums<float>& sums);
void add_weighted_sums(const WeightedSums<double>& sums);

}  // namespace relent::detail::inline convolution
