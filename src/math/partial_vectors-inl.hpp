// Vectors of floats or doubles: at the end of an array, past which nothing may be touched, and as
// the rows of a square.
#if defined(RELENT_MATH_PARTIAL_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELENT_MATH_PARTIAL_VECTORS_INL
#undef RELENT_MATH_PARTIAL_VECTORS_INL
#else
#define RELENT_MATH_PARTIAL_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <type_traits>

#include "relent/types.hpp"

HWY_BEFORE_NAMESPACE();
namespace relent::detail::HWY_NAMESPACE::inline math {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr Index lanes_of = hn::MaxLanes(Tag<T>());

/// Loads the first `count` lanes from memory, and zeros any that are left.
template <class T>
HWY_INLINE Vector<T> load_first(const T* from, Index count) {
  if (count >= lanes_of<T>) {
    return hn::LoadU(Tag<T>(), from);
  }
#if HWY_MEM_OPS_MIGHT_FAULT
  T padded[lanes_of<T>] = {};
  std::copy_n(from, count, padded);
  return hn::LoadU(Tag<T>(), padded);
#else
  return hn::MaskedLoad(hn::FirstN(Tag<T>(), count), Tag<T>(), from);
#endif
}

template <class T>
HWY_INLINE void store_first(Vector<T> x, T* to, Index count) {
  if (count >= lanes_of<T>) {
    hn::StoreU(x, Tag<T>(), to);
    return;
  }
#if HWY_MEM_OPS_MIGHT_FAULT
  T padded[lanes_of<T>];
  hn::StoreU(x, Tag<T>(), padded);
  std::copy_n(padded, count, to);
#else
  hn::BlendedStore(x, hn::FirstN(Tag<T>(), count), Tag<T>(), to);
#endif
}

/// Calls `body` with each number below N. With a loop, even one that it unrolls, g++ leaves the
/// arrays of vectors that it indexes in memory.
template <int N, class Body>
HWY_INLINE void unrolled(const Body& body) {
  if constexpr (N > 0) {
    unrolled<N - 1>(body);
    body(std::integral_constant<int, N - 1>());
  }
}

/// Transposes as many vectors as each has lanes.
/// Each round rotates the bits of an element's position by one, until row and column have swapped.
template <class T>
HWY_INLINE void transpose_square([[maybe_unused]] Vector<T>* square) {
#if HWY_TARGET != HWY_SCALAR
  constexpr int lanes = lanes_of<T>;
  unrolled<hwy::FloorLog2(lanes)>([&](auto /*round*/) HWY_ATTR {
    Vector<T> next[lanes];
    unrolled<lanes / 2>([&](auto i) HWY_ATTR {
      next[i] = hn::ConcatEven(Tag<T>(), square[2 * i + 1], square[2 * i]);
      next[i + lanes / 2] = hn::ConcatOdd(Tag<T>(), square[2 * i + 1], square[2 * i]);
    });
    unrolled<lanes>([&](auto i) HWY_ATTR { square[i] = next[i]; });
  });
#endif
}

}  // namespace relent::detail::HWY_NAMESPACE::inline math
HWY_AFTER_NAMESPACE();

#endif
